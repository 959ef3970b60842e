#include "bench/program_run.h"

#include <fmt/format.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "os/file.h"
#include "os/process.h"
#include "os/shell.h"

namespace replay::bench {

std::string outputOf(const Setting& setting, const std::string& script) {
  const os::Captured ran = os::capture({.shellCommand = os::inFolder(setting.scratch, script),
                                        .environment = {{"replay", setting.program}}});
  if (ran.status != 0) throw std::runtime_error("failed: " + script + ": " + ran.errors);
  return ran.output;
}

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

void mustVerify(const std::string& path, Model& model) {
  const CheckResult result = verify(path, model);
  if (!result.isOk()) throw std::runtime_error(path + ": " + describe(result));
}

}  // namespace replay::bench
