// Which replay.toml is used, and when it is an error to use none.

#include "farm_suite.h"

namespace replay::test {
namespace {

/// The farm lies in `game/` with an expectation that it breaks, and `plain/` is in no suite.
class SuiteBelow : public FarmSuite {
 protected:
  SuiteBelow() {
    expect("state = 'wool == 7'");
    must(
        "mkdir game plain; cp replays/idle.rply plain; cp farm.py game; mv replays replay.toml "
        "game");
  }

  const std::string model = " --model 'exec:python3 farm.py'";
};

TEST_F(SuiteBelow, IsNotPassedOverHoweverItsReplayIsNamed) {
  must("ln -s game/replays/harvest.rply link.rply; ln -s game/replays linked");
  folder.write("list.txt", "plain/idle.rply\ngame/replays/harvest.rply\n");
  for (const std::string paths : {"game/replays", "game", "plain game/replays/harvest.rply",
                                  "--files-from list.txt", "link.rply", "linked"}) {
    EXPECT_THAT(exits(2, "replay verify " + paths + model),
                AllOf(HasSubstr("game/replay.toml is not in use"), HasSubstr("--suite"),
                      HasSubstr("--no-suite")));
    exits(0, "replay verify --no-suite " + paths + model);
    exits(1, "replay verify --suite game " + paths);
  }
}

TEST_F(SuiteBelow, IsNotPassedOverWhereItsReplaysAreALinkToElsewhere) {
  must("mv game/replays store; ln -s ../store game/replays");
  EXPECT_THAT(exits(2, "replay verify game/replays" + model), HasSubstr("is not in use"));
}

TEST_F(SuiteBelow, IsNotPassedOverForAnotherSuite) {
  folder.write("replay.toml",
               "model = 'exec:python3 farm.py'\nreplays = ['plain', 'game/replays']");
  EXPECT_THAT(exits(2, "replay verify"), HasSubstr("game/replay.toml is not in use"));
  exits(0, "replay verify --suite replay.toml");
  folder.write("replay.toml", "model = 'exec:python3 farm.py'\nreplays = 'plain'");
  exits(2, "replay verify --suite replay.toml plain game/replays");
}

TEST_F(SuiteBelow, StopsWhateverWouldRewriteItsReplays) {
  setRule("HAY_PER_TICK", 2);
  const std::string before = must("cksum game/replays/*");
  for (const std::string rules : {"[[expect]]\nmarker = 'win'", "biuld = 1",
                                  "[[quarantine]]\nreplays = 'replays'\nreason = 'x'"}) {
    folder.write("game/replay.toml", top + rules);
    for (const std::string call : {"replay bless", "replay migrate --bless", "replay rerecord"})
      EXPECT_THAT(exits(2, call + " game/replays" + model), HasSubstr("--no-suite"));
  }
  EXPECT_EQ(must("cksum game/replays/*"), before);
}

TEST_F(SuiteBelow, StopsNothingThatLosesNoCheck) {
  EXPECT_THAT(exits(0, "replay verify game/replays/idle.rply" + model), HasSubstr("not used"));
  exits(0, "replay synctest game/replays --check twice" + model);
}

TEST_F(SuiteBelow, IsLeftOutOnRequestInItsOwnFolderToo) {
  exits(0, "cd game; replay verify replays --no-suite" + model);
  EXPECT_THAT(exits(2, "cd game; replay verify --no-suite --suite ."), HasSubstr("not both"));
}

TEST_F(SuiteBelow, IsUsedByCTestFromABuildFolderElsewhere) {
  const auto ctest = [&](int status, const std::string& source, const std::string& arguments) {
    folder.write(source + "/CMakeLists.txt",
                 fmt::format("cmake_minimum_required(VERSION 3.21)\nproject(game NONE)\n"
                             "enable_testing()\ninclude(\"{}\")\nreplay_add_tests({})\n",
                             sourcePath("libreplay/replay_tests.cmake"), arguments));
    return exits(status, "rm -rf out; cmake -G Ninja -B out -S " + source +
                             " && ctest --test-dir out --output-on-failure");
  };
  const auto breaksOne =
      AllOf(HasSubstr("expected wool == 7"), HasSubstr("1 tests failed out of 2"));
  EXPECT_THAT(ctest(8, "game", "replays"), breaksOne);
  EXPECT_THAT(ctest(8, "game/native", "../replays"), breaksOne);
  ctest(0, "game", R"(replays ARGS --no-suite --model "exec:python3 ../farm.py")");
}

class Stranger : public FarmSuite {
 protected:
  void SetUp() override {
    if (must("id -u") != "0\n") GTEST_SKIP() << "only root can give a file to another account";
    folder.write("replay.toml", "model = 'exec:touch ran; python3 farm.py'\nreplays = 'replays'");
  }
};

TEST_F(Stranger, CannotHaveACommandRun) {
  for (const std::string plant :
       {"chown nobody replay.toml", "mv replay.toml a; ln -s a replay.toml",
        "chown root a; chown -h nobody replay.toml"}) {
    must(plant);
    for (const std::string call : {"verify", "bless", "synctest", "explore", "rerecord"}) {
      EXPECT_THAT(exits(2, "cd replays; replay " + call + " idle.rply"),
                  HasSubstr("../replay.toml: it belongs to another account"));
    }
  }
  exits(0, "replay verify replays --no-suite --model 'exec:python3 farm.py'");
  must("test ! -e ran");
}

TEST_F(Stranger, IsNotVouchedForByCtest) {
  must("mkdir mine; cp -r replays mine; chown nobody . replay.toml");
  folder.write("mine/CMakeLists.txt",
               fmt::format("cmake_minimum_required(VERSION 3.21)\nproject(mine NONE)\n"
                           "enable_testing()\ninclude(\"{}\")\nreplay_add_tests(replays)\n",
                           sourcePath("libreplay/replay_tests.cmake")));
  const TempFolder outside;
  EXPECT_THAT(exits(8, fmt::format("cmake -G Ninja -B '{0}' -S mine && ctest --test-dir '{0}' "
                                   "--output-on-failure",
                                   outside / "build")),
              HasSubstr("another account"));
  must("test ! -e ran");
}

TEST_F(Stranger, IsTrustedByNameOrAsTheOwnerOfTheCurrentFolder) {
  must("chown nobody replay.toml");
  exits(0, "replay verify --suite replay.toml");
  exits(0, "chown nobody replays; cd replays; replay verify");
}

TEST_F(Stranger, CannotSupplyTheBuildOfARevision) {
  must("replay verify --against git:HEAD; chown -R nobody .git/replay/*; find . -name ran -delete");
  EXPECT_THAT(exits(2, "replay verify --against git:HEAD"), HasSubstr("another account"));
  EXPECT_EQ(must("find . -name ran"), "");
}

}  // namespace
}  // namespace replay::test
