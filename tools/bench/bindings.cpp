#include <fmt/format.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "bench/topics.h"
#include "os/file.h"

namespace replay::bench {
namespace {

/// Runs a binding's own benchmark, with the arguments FOLDER TICKS REPEATS. Each line that it
/// prints is a figure's name, value and remark, with tabs between them.
void reportFiguresOf(const Setting& setting, const std::string& program) {
  const std::string command =
      fmt::format("cd '{}' && export REPLAY_LIBRARY='{}' && {} . {} {} >figures", setting.scratch,
                  C_LIBRARY, program, setting.scaled(5000), setting.repeats(21));
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  std::istringstream lines(os::readFile(setting.scratch + "/figures"));
  for (std::string name, value, remark; std::getline(lines, name, '\t') &&
                                        std::getline(lines, value, '\t') &&
                                        std::getline(lines, remark);) {
    report(name, std::stod(value), remark);
  }
}

}  // namespace

// Debian's Python, since another on the PATH would not see Debian's modules.
void reportFiguresOfPython(const Setting& setting, const std::string& script,
                           const std::string& arguments) {
  if (SANITIZED) return fmt::print("  skipped: an interpreter cannot load a sanitized library\n");
  reportFiguresOf(setting,
                  fmt::format("PYTHONPATH='{0}/libreplay/bindings/python' /usr/bin/python3 -B "
                              "'{0}/tools/bench/{1}' {2}",
                              REPLAY_SOURCE, script, arguments));
}

void bindings(const Setting& setting) {
  reportFiguresOfPython(setting, "python_recording.py");
  if (SANITIZED) return;
  reportFiguresOf(setting, fmt::format("mcs -unsafe -optimize -warnaserror -r:System.Numerics "
                                       "-out:bench.exe '{0}/tools/bench/CSharpRecording.cs' "
                                       "-recurse:'{0}/libreplay/bindings/csharp/*.cs' && "
                                       "mono bench.exe",
                                       REPLAY_SOURCE));
}

}  // namespace replay::bench
