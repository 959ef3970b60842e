#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// A git repository with a small game, and two of its replays of 200 ticks. In `harvest`, two sheep
/// give 100 wool by tick 90, which wins. In `idle`, a sheep is bought and nothing more.
class FarmSuite : public testing::Test {
 protected:
  static constexpr const char* top =
      "model = \"exec:python3 farm.py\"\n"
      "replays = [\"replays\"]\n";

  FarmSuite() {
    const auto order = [](int tick, std::string_view kind) {
      return fmt::format("{{\"tick\":{},\"source\":\"p1\",\"command\":{{\"type\":\"{}\"}}}}\n",
                         tick, kind);
    };
    std::string harvest = order(5, "buy") + order(6, "buy");
    for (int tick = 50; tick <= 90; tick += 10) harvest += order(tick, "shear");
    folder.write("harvest.jsonl", harvest);
    folder.write("idle.jsonl", order(7, "buy"));
    folder.write("replay.toml", top);
    must(fmt::format("cp '{}' .; mkdir replays", sourcePath("tests/suite/programs/farm.py")));
    record("harvest");
    record("idle");
    must("git init -q -b main .; git add .; git commit -qm first");
  }

  void record(const std::string& name) const {
    must(
        fmt::format("replay record -o replays/{0}.rply --script {0}.jsonl --ticks 200 --force "
                    "--model 'exec:python3 farm.py'",
                    name));
  }
  void setRule(std::string_view name, int value) const {
    must(fmt::format("sed -i 's/^{0} = .*/{0} = {1}/' farm.py", name, value));
  }
  void expect(const std::string& lines) const {
    folder.write("replay.toml", top + ("[[expect]]\nreplays = \"replays/harvest*\"\n" + lines));
  }
  [[nodiscard]] std::string checksums() const { return must("cksum replays/*"); }

  std::string must(const std::string& command) const { return mustRun(folder, setting + command); }
  /// All that `command` prints, which has to exit with `status`.
  std::string exits(int status, const std::string& command) const {
    const Ran ran = shell(folder, setting + command);
    EXPECT_EQ(ran.status, status) << command << "\n" << ran.out << ran.err;
    return ran.out + ran.err;
  }
  /// The result for `harvest`.
  [[nodiscard]] std::string harvestJson(int status, const std::string& more = "") const {
    return exits(status, "replay verify replays/harvest.rply --json 2>/dev/null " + more);
  }

  TempFolder folder;

 private:
  static constexpr const char* setting =
      "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test "
      "EMAIL=test@example.invalid; unset GITHUB_STEP_SUMMARY; ";
};

}  // namespace replay::test
