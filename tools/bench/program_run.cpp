#include "bench/program_run.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "os/file.h"

namespace replay::bench {

// A child of this process would inherit its peak of memory, so GNU time starts the program.
Usage runProgram(const Setting& setting, const std::string& arguments) {
  const std::string command =
      fmt::format("cd '{}' && env time -o usage -f '%U %S %M' '{}' {} >/dev/null", setting.scratch,
                  setting.program, arguments);
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  double user = 0;
  double system = 0;
  double kibibytes = 0;
  std::istringstream(os::readFile(setting.scratch + "/usage")) >> user >> system >> kibibytes;
  return {user + system, kibibytes / 1024};
}

}  // namespace replay::bench
