#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class MatchFiles : public ::testing::Test {
 protected:
  /// A log of 0 A.D. Each twentieth turn has a full hash, which is wrong from `wrongFrom` on.
  void writeLog(const std::string& name, int first, int end, int wrongFrom = 1000) {
    std::string log =
        fmt::format(R"(start {{"settings":{{"Seed":5}},"timestamp":{},"mods":[]}})", ++timestamp);
    for (int turn = first; turn < end; ++turn) {
      const bool isFull = turn % 20 == 19;
      log += fmt::format("\nturn {} 200\nend\n{} {:032x}", turn, isFull ? "hash" : "hash-quick",
                         isFull && turn >= wrongFrom ? 0 : turn + 1);
    }
    folder.write(name, log + "\n");
  }

  std::string exits(int status, const std::string& command) {
    const Ran ran = shell(folder, command);
    EXPECT_EQ(ran.status, status) << command << '\n' << ran.err;
    return ran.out;
  }

  const TempFolder folder;
  int timestamp = 1'700'000'000;
};

TEST_F(MatchFiles, NamesTheOddLogAndTheLastTurnOfItsChannel) {
  writeLog("a.txt", 0, 50);
  writeLog("odd.txt", 0, 45, 24);
  writeLog("c.txt", 10, 50);
  const std::string json = exits(1, "replay diff odd.txt a.txt c.txt --json");
  EXPECT_EQ(jsonAt(json, "groups"), R"([["a.txt","c.txt"],["odd.txt"]])");
  EXPECT_EQ(jsonAt(json, "firstStateTick"), "39");
  EXPECT_EQ(jsonAt(json, "lastAgreeingTick"), "19");
  EXPECT_THAT(json, HasSubstr(R"("ticks":45,"ticksCompared":40,)"));
  EXPECT_THAT(exits(1, "replay diff odd.txt a.txt c.txt"),
              AllOf(HasSubstr("2 of 3 files agree; odd.txt parts from them at tick 39"),
                    HasSubstr("Its simulation differed")));
  EXPECT_EQ(jsonAt(exits(1, "replay diff a.txt odd.txt --json"), "lastAgreeingTick"), "19");
}

TEST_F(MatchFiles, TwoFilesThatNeverAgreeBlameNoTickIfOneStartsLate) {
  writeLog("a.txt", 0, 50);
  writeLog("late.txt", 39, 50, 0);
  EXPECT_THAT(exits(1, "replay diff a.txt late.txt"),
              AllOf(HasSubstr("at tick 39 or before"), HasSubstr("the cause may lie before"),
                    Not(HasSubstr("same inputs"))));
  EXPECT_EQ(jsonAt(exits(1, "replay diff a.txt late.txt --json"), "cause"), "unknown");
  EXPECT_THAT(exits(0, "replay report a.txt late.txt -o page.html"),
              HasSubstr("at tick 39 or before"));
  writeLog("whole.txt", 0, 50, 0);
  EXPECT_EQ(jsonAt(exits(1, "replay diff a.txt whole.txt --json"), "cause"), "simulation");
}

TEST_F(MatchFiles, MetadataPartsTwoFilesUnlessItIsIgnored) {
  for (const char* name : {"a.txt", "b.txt", "c.txt"}) writeLog(name, 0, 30);
  writeLog("left.txt", 0, 25);
  exits(0, "replay diff a.txt b.txt c.txt left.txt");
  EXPECT_EQ(jsonAt(exits(1, "replay diff a.txt b.txt --json"), "groups"),
            R"([["a.txt"],["b.txt"]])");
  EXPECT_EQ(jsonAt(exits(0, "replay diff a.txt b.txt --ignore-metadata --json"), "groups"),
            R"([["a.txt","b.txt"]])");
  EXPECT_THAT(exits(1, "replay diff a.txt left.txt --ignore-metadata"),
              HasSubstr("Nothing differs in the 25 ticks that both have"));
}

TEST_F(MatchFiles, WhatWasNotComparedNeverGivesStatusZero) {
  writeLog("a.txt", 0, 10);
  writeLog("b.txt", 10, 20);
  writeLog("c.txt", 20, 30);
  EXPECT_THAT(exits(2, "replay diff a.txt b.txt c.txt"), HasSubstr("Nothing was compared"));
  EXPECT_EQ(jsonAt(exits(3, "replay diff a.txt a.txt c.txt --json"), "equal"), "false");
  EXPECT_THAT(exits(1, "replay diff a.txt c.txt"),
              AllOf(HasSubstr("No tick was compared"), Not(HasSubstr("agree"))));
  const std::string json = exits(2, "replay diff a.txt gone.rply a.txt --json");
  EXPECT_EQ(jsonAt(json, "unreadable"), R"(["gone.rply"])");
  EXPECT_EQ(jsonAt(json, "equal"), "false");
  exits(2, "replay diff a.txt");
}

TEST_F(MatchFiles, AFolderIsAMatchUnlessItHoldsManyGames) {
  mustRun(folder,
          "mkdir one many && replay record -o one/a.rply --ticks 40 && "
          "replay record -o one/b.rply --ticks 30 && cp one/a.rply many && "
          "replay record -o many/b.rply --ticks 40 --seed 77");
  EXPECT_THAT(exits(0, "replay diff one"), HasSubstr("All 2 files agree"));
  EXPECT_THAT(exits(0, "replay report one -o one.html"), HasSubstr("All 2 files agree"));
  EXPECT_EQ(jsonAt(exits(1, "replay diff many --json"), "cause"), "setup");
  EXPECT_THAT(exits(0, "replay report many -o many.html"), HasSubstr("0 causes in 2 replays"));
}

}  // namespace
}  // namespace replay::test
