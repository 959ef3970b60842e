#include "support/shell.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include "os/own_process.h"
#include "os/paths.h"

namespace replay::test {

Ran shell(const TempFolder& folder, const std::string& command) {
  // This is how the same tests are run on the Windows programs.
  const std::string programs =
      os::environmentVariable("REPLAY_TESTED_PROGRAMS").value_or(os::folderOf(REPLAY_PROGRAM));
  const TempFolder own;
  const std::string script =
      own.write("script", fmt::format("set -o pipefail; cd '{}'; PATH='{}':$PATH\n{}\n",
                                      folder.path(), programs, command));
  const int status = std::system(
      fmt::format("bash '{}' </dev/null >'{}' 2>'{}'", script, own / "out", own / "err").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, own.read("out"), own.read("err")};
}

}  // namespace replay::test
