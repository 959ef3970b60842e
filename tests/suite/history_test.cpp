// A suite in a real git repository.

#include "farm_suite.h"

namespace replay::test {
namespace {

class History : public FarmSuite {
 protected:
  History() {
    folder.write(".gitattributes", "*.rply -text diff=replay merge=replay\n");
    expect("state = \"wool == 100\"\nmarker = \"win\"\nby = \"0:50\"\n");
    must(
        "git config diff.replay.textconv 'replay inspect --review';"
        "git config merge.replay.driver 'replay merge-driver %O %A %B %P';"
        "git add .; git commit -qm suite");
  }
};

TEST_F(History, LivesThroughChangesBlessesAndAMerge) {
  EXPECT_THAT(exits(0, "replay verify"), HasSubstr("2 expectations met"));

  // An intended change is blessed, and can be reviewed.
  must("git switch -qc dearer");
  setRule("SHEEP_PRICE", 6);
  EXPECT_THAT(exits(1, "replay verify"), HasSubstr("2 diverged"));
  EXPECT_THAT(exits(0, "replay bless --against git:HEAD --markdown summary.md"),
              HasSubstr("first changed: gold (2 replays)"));
  EXPECT_THAT(folder.read("summary.md"), AllOf(HasSubstr("First changed: `gold` (2 replays)"),
                                               HasSubstr("at the end: gold: 90 -> 88")));
  EXPECT_THAT(must("git diff replays/harvest.rply"),
              AllOf(HasSubstr("-at the end  gold = 90\n+at the end  gold = 88"),
                    testing::SizeIs(testing::Lt(700))));
  must("replay verify; git commit -qam dearer");

  // Another branch blesses the same commands, and the two merge.
  must("git switch -q main");
  setRule("GOAL", 80);
  EXPECT_THAT(exits(0, "replay bless"), HasSubstr(R"(marker "win": tick 90 -> tick 80)"));
  EXPECT_THAT(must("git diff"), HasSubstr("+tick 80  marker  win"));
  must("git commit -qam sooner");
  EXPECT_THAT(exits(0, "git merge --no-edit dearer"), HasSubstr("run `replay bless`"));
  must("replay bless; replay verify; git commit -qam blessed");

  // An unintended change breaks an expectation, and no bless hides that.
  setRule("WOOL_PER_SHEEP", 9);
  const std::string red = harvestJson(1, "--against git:HEAD");
  EXPECT_EQ(jsonAt(red, "fieldsTick"), "50");
  EXPECT_EQ(jsonAt(red, "fields/0/path"), "wool");
  EXPECT_THAT(exits(1,
                    "replay minimize replays/harvest.rply -o small.rply --against git:HEAD &&"
                    "replay verify small.rply"),
              HasSubstr("2 commands in 1 tick"));
  EXPECT_THAT(exits(1, "replay bless"), HasSubstr("wool is 90"));
  const std::string blessed = harvestJson(1);
  EXPECT_EQ(jsonAt(blessed, "verdict"), "failed");
  EXPECT_EQ(jsonAt(blessed, "cause"),
            "expected wool == 100 at the end, but wool is 90 (replay.toml: line 5)");
  EXPECT_EQ(must("git status --short replay.toml"), "");
}

TEST_F(History, AMergeLeavesAConflictWhereTheCommandsDiffer) {
  must("git switch -qc other; sed -i s/:7,/:9,/ idle.jsonl");
  record("idle");
  must("git commit -qam later; git switch -q main");
  setRule("HAY_PER_TICK", 2);
  must("replay bless; git commit -qam hay");
  const std::string ours = checksums();
  EXPECT_THAT(exits(1, "git merge --no-edit other"),
              HasSubstr("replays/idle.rply: the sides differ in their commands, first at tick 7"));
  EXPECT_EQ(must("git diff --name-only --diff-filter=U"), "replays/idle.rply\n");
  EXPECT_EQ(checksums(), ours);
}

TEST_F(History, AMergeKeepsABookmarkThatOneSideAdded) {
  must(R"(cp replays/idle.rply base; cp base ours
    for side in 1 2; do
      replay convert base -o - --format jsonl | sed "/^{.tick.:9,/a {\"tick\":9,\"marker\":\"look $side\"}" |
        replay convert - -o marked$side.rply
    done)");
  exits(0, "replay merge-driver base ours marked1.rply && cmp ours marked1.rply");
  EXPECT_THAT(exits(1, "replay merge-driver base ours marked2.rply"), HasSubstr("bookmarks"));
}

TEST_F(History, ARevisionIsBuiltOnceAndApartFromTheUsersTree) {
  folder.write("game/replay.toml",
               "model = 'exec:python3 out/farm.py'\nreplays = '../replays'\n"
               "build = 'mkdir -p out && cp ../farm.py out && echo built >> \"$LOG\"'\n");
  must("git add game; git commit -qm built");
  setRule("SHEEP_PRICE", 6);
  must("mkdir game/out; cp farm.py game/out; git add farm.py; cp .git/index index.before");
  const std::string status = must("git --no-optional-locks status --short --branch");
  for (int run = 0; run < 2; ++run) {
    EXPECT_THAT(exits(1,
                      "export LOG=$PWD/.git/builds GIT_INDEX_FILE=$PWD/.git/index;"
                      "cd game/out; replay verify --against git:main"),
                HasSubstr("gold: 95 -> 94"));
  }
  EXPECT_EQ(folder.read(".git/builds"), "built\n");
  must("cmp .git/index index.before");
  EXPECT_EQ(must("git --no-optional-locks status --short --branch"), status);
}

TEST_F(History, ARevisionHasItsOwnSubmodulesAndWholePaths) {
  must(R"(git init -q engine; git mv farm.py engine.py; mv engine.py engine/farm.py
    git -C engine add .; git -C engine commit -qm first; git add -A 2>/dev/null; git commit -qm split
    sed -i 's/^SHEEP_PRICE.*/SHEEP_PRICE = 7/' engine/farm.py; git -C engine commit -qam dearer)");
  EXPECT_THAT(
      exits(1,
            R"(replay verify --against git:HEAD --model "exec:python3 $(pwd -P)/engine/farm.py")"),
      HasSubstr("gold: 95 -> 93"));
}

TEST_F(History, ARevisionIsFoundFromAHookAndThroughALink) {
  setRule("SHEEP_PRICE", 6);
  EXPECT_THAT(exits(1, "export GIT_DIR=$PWD/.git; cd replays; replay verify --against git:HEAD"),
              HasSubstr("gold: 95 -> 94"));
  EXPECT_THAT(exits(1, R"(ln -s .. .git/link; cd .git/link
                          replay verify --against git:HEAD --model "exec:python3 $PWD/farm.py")"),
              HasSubstr("(--against -> --model)"));
}

TEST_F(History, OnlyARevisionThatPassesGivesAnExactCause) {
  setRule("SHEEP_PRICE", 6);
  must("replay bless; git commit -qam dearer");
  setRule("WOOL_PER_SHEEP", 11);
  EXPECT_THAT(exits(1, "replay bless replays/harvest.rply --json --against git:HEAD~1"),
              AllOf(HasSubstr(R"("causeIsExact":false)"), HasSubstr("does not pass it either")));
}

TEST_F(History, AMissingRevisionOrAFailingBuildChangesNoFile) {
  setRule("SHEEP_PRICE", 6);
  const std::string before = checksums();
  for (const std::string command : {"verify", "bless"}) {
    for (const std::string revision : {"nowhere", "", "--help", "'$(touch ran)'"}) {
      EXPECT_THAT(exits(2, fmt::format("replay {} --against git:{}", command, revision)),
                  HasSubstr("no such revision"));
    }
  }
  folder.write("replay.toml", top + std::string("build = 'echo no compiler >&2; exit 7'"));
  // A failure must not be kept as if it were a build.
  for (const std::string command : {"verify", "bless"}) {
    EXPECT_THAT(exits(2, "replay " + command + " --against git:HEAD"),
                HasSubstr("git:HEAD: its build failed with status 7: no compiler"));
  }
  EXPECT_THAT(exits(2,
                    "rm -rf .git; GIT_CEILING_DIRECTORIES=$(dirname $PWD) replay verify "
                    "--against git:HEAD"),
              HasSubstr("in a repository"));
  EXPECT_EQ(checksums(), before);
  must("test ! -e ran");
}

}  // namespace
}  // namespace replay::test
