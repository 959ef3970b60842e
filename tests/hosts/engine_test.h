#pragma once

#include <fmt/format.h>

#include "support/host_test.h"

namespace replay::test {

/// For games/engine.py.
class EngineTest : public HostTest {
 protected:
  static std::string engine(const std::string& habits = "", const char* option = "--model") {
    return fmt::format(" {} 'exec:python3 -S \"{}\" {}'", option,
                       sourcePath("tests/hosts/games/engine.py"), habits);
  }

  /// Records r/0.rply and so on. Each has its one of `orders` at tick 5.
  void record(const std::vector<std::string>& orders) {
    must("mkdir r");
    for (std::size_t index = 0; index < orders.size(); ++index) {
      folder.write("script.jsonl",
                   fmt::format(R"({{"tick":5,"source":"p1","command":"{}"}})", orders[index]));
      must(fmt::format("replay record -o r/{0}.rply --seed {0} --ticks 20 --script script.jsonl{1}",
                       index, engine()));
    }
  }

  /// Runs a command with one job, and forgets earlier processes.
  Ran runAlone(const std::string& command) { return run("rm -f processes; " + command + " -j 1"); }
  int count(const std::string& event) {
    return std::stoi(run("grep -c " + event + " processes").out);
  }
  static std::vector<std::string> verdictsIn(const Ran& ran) {
    std::vector<std::string> verdicts;
    for (const std::string& line : ran.lines()) verdicts.push_back(jsonAt(line, "verdict"));
    return verdicts;
  }
};

}  // namespace replay::test
