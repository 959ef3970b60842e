#include <fmt/format.h>

#include <sstream>

#include "bench/topics.h"
#include "os/paths.h"

namespace replay::bench {
namespace {

/// Runs a binding's own benchmark, with the arguments FOLDER TICKS REPEATS. Each line that it
/// prints is a figure's name, value and remark, with tabs between them.
void reportFiguresOf(const Setting& setting, const std::string& program) {
  std::istringstream lines(
      outputOf(setting, fmt::format("export REPLAY_LIBRARY='{}' && {} . {} {}", C_LIBRARY, program,
                                    setting.scaled(5000), setting.repeats(21))));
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
  reportFiguresOfPython(setting, "python_states.py");
  if (SANITIZED) return;
  reportFiguresOf(setting, fmt::format("mcs -unsafe -optimize -warnaserror -r:System.Numerics "
                                       "-out:bench.exe '{0}/tools/bench/'CSharp*.cs "
                                       "-recurse:'{0}/libreplay/bindings/csharp/*.cs' && "
                                       "mono bench.exe",
                                       REPLAY_SOURCE));
}

void luaStates(const Setting& setting) {
  if (SANITIZED) return fmt::print("  skipped: an interpreter cannot load a sanitized library\n");
  reportFiguresOf(setting, fmt::format("LUA_PATH='{0}/libreplay/bindings/lua/?.lua' luajit "
                                       "'{0}/tools/bench/lua_states.lua'",
                                       REPLAY_SOURCE));
}

void jsStates(const Setting& setting) {
  const std::string package = REPLAY_SOURCE "/build-js/package";
  if (!os::exists(package)) return fmt::print("  skipped: run `tools/dist js` first\n");
  reportFiguresOf(setting, fmt::format("node --expose-gc --min-semi-space-size=64 "
                                       "'{}/tools/bench/js_states.mjs' '{}'",
                                       REPLAY_SOURCE, package));
}

void plantedBugs(const Setting& setting) {
  reportFiguresOfPython(
      setting, "blame/blame_figures.py",
      fmt::format("'{}' {} '{}'", setting.program, setting.quick ? "quick" : "full", setting.bugs));
}

void reportPage(const Setting& setting) {
  reportFiguresOfPython(setting, "report_page.py",
                        fmt::format("'{}' {}", setting.program, setting.quick ? "quick" : "full"));
}

}  // namespace replay::bench
