// Which of many divergences are traced, and where the others are listed.

#include "ops/verify/likeness.h"

#include <gmock/gmock.h>

#include <deque>

namespace replay::test {
namespace {

using testing::ElementsAre;

class Likeness : public testing::Test {
 protected:
  /// A replay in which `path` is first to differ, and is `value` instead of 0.
  void add(const std::string& path, int value) {
    VerifyReport& report = reports.emplace_back();
    report.file = std::to_string(all.size());
    report.result = {.verdict = Verdict::Diverged, .failingTick = Tick{5}, .fieldsTick = Tick{5}};
    report.result.fields.add(path, "0", std::to_string(value));
    all.push_back(&report);
  }
  void trace(std::size_t position, int line, Lead::Kind kind = Lead::Kind::Value) {
    reports.at(position).leads = {{kind, {{"step", "/src/game.c", line}}}};
    traced.push_back(position);
  }
  std::vector<std::string> groups() {
    groupWithTraced(all, traced);
    std::vector<std::string> names;
    names.reserve(reports.size());
    for (const VerifyReport& report : reports) names.push_back(groupOf(report));
    return names;
  }

  std::deque<VerifyReport> reports;
  std::vector<VerifyReport*> all;
  std::vector<std::size_t> traced;
};

TEST_F(Likeness, ARareFieldOrErrorIsTracedBeforeARepeat) {
  for (int copy = 0; copy < 50; ++copy) add("units[id=" + std::to_string(copy) + "].x", 1);
  add("units[id=1].x", 7);
  add("gold", 1);
  EXPECT_THAT(chooseUnlike(all, 2), ElementsAre(0, 51));
  EXPECT_THAT(chooseUnlike(all, 4), ElementsAre(0, 1, 50, 51));
}

TEST_F(Likeness, NoReplayJoinsALeadThatItsLikesDisagreeOn) {
  for (const int value : {1, 2, 1, 3}) add("gold", value);
  trace(0, 10);
  trace(1, 20);
  EXPECT_THAT(groups(), ElementsAre("diverged: game.c:10 in step", "diverged: game.c:20 in step",
                                    "diverged: game.c:10 in step", "diverged: gold"));
  EXPECT_EQ(reports[2].resembles, "0");
  EXPECT_TRUE(reports[2].leads.empty());
}

TEST_F(Likeness, AGuessNamesNoGroupAndSplitsNone) {
  for (const char* path : {"gold", "wood", "iron", "coal"}) add(path, 1);
  for (const int line : {10, 10, 20, 30}) trace(traced.size(), line, Lead::Kind::Changed);
  for (VerifyReport& report : reports) report.leads[0].isChanged = report.leads[0].isGuess = true;
  reports[3].leads[0].isGuess = false;
  reports[2].leads.push_back(reports[3].leads[0]);
  EXPECT_THAT(groups(), ElementsAre("diverged: gold", "diverged: gold",
                                    "diverged: game.c:30 in step", "diverged: game.c:30 in step"));
}

TEST_F(Likeness, AMereWriterNamesNoGroup) {
  for (const int value : {1, 1, 1}) add("gold", value);
  trace(0, 10, Lead::Kind::WrittenBy);
  trace(1, 20, Lead::Kind::WrittenBy);
  EXPECT_THAT(groups(), testing::Each("diverged: gold"));
  EXPECT_EQ(reports[2].resembles, "");
}

}  // namespace
}  // namespace replay::test
