#pragma once

#include <fmt/format.h>

#include "support/host_test.h"

namespace replay::test {

using testing::Not;

/// A folder in which `game` is the program with the planted game built in.
class PlantedFolder : public HostTest {
 protected:
  /// Two commands in each of `ticks` ticks, as script.jsonl.
  void writeScript(int ticks) {
    std::string script;
    for (int tick = 0; tick < ticks; ++tick) {
      for (const char* source : {"p1", "p2"})
        script += fmt::format("{{\"tick\":{},\"source\":\"{}\",\"command\":1}}\n", tick, source);
    }
    folder.write("script.jsonl", script);
  }

  Ran run(const std::string& command) { return HostTest::run(setting + command); }
  std::string must(const std::string& command) { return HostTest::must(setting + command); }
  /// All that `command` prints, which has to exit with `status`.
  std::string exits(int status, const std::string& command) {
    const Ran ran = run(command);
    EXPECT_EQ(ran.status, status) << command << "\n" << ran.out << ran.err;
    return ran.out + ran.err;
  }
  /// The verdict of a command that verifies one replay, and then any failing tick.
  std::string verdictOf(const std::string& command) {
    const std::string json = run(command + " --json").out;
    const std::string verdict = jsonAt(json, "verdict");
    return verdict == "diverged" ? verdict + " " + jsonAt(json, "failingTick") : verdict;
  }
  /// Rewrites the text form of a replay with a sed script.
  void alter(const std::string& from, const std::string& script, const std::string& to) {
    must(fmt::format(
        "game convert {} --format jsonl -o - | sed -E '{}' | game convert - --force -o {}", from,
        script, to));
  }

  static constexpr const char* plugin = " --model '" PLANTED_PLUGIN "'";
  static constexpr const char* protocol =
      " --model 'exec:python3 -S " REPLAY_SOURCE "/tests/verify/programs/planted.py'";
  static constexpr const char* binding =
      " --model 'exec:PYTHONPATH=" REPLAY_SOURCE
      "/libreplay/bindings/python REPLAY_LIBRARY=" C_LIBRARY " python3 -B " REPLAY_SOURCE
      "/tests/verify/programs/planted.py binding'";

 private:
  static constexpr const char* setting = "game() { planted-game \"$@\"; }; ";
};

}  // namespace replay::test
