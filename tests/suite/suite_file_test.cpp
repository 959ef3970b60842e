#include "farm_suite.h"
#include "suite/patterns.h"
#include "suite/suite.h"

namespace replay::test {
namespace {

using ReplayToml = FarmSuite;

TEST_F(ReplayToml, IsFoundFromBelowAndItsPathsAreItsOwn) {
  EXPECT_THAT(exits(0, "mkdir -p a/b; cd a/b; replay verify"),
              AllOf(HasSubstr("../../replays/idle.rply: ok"), HasSubstr("2 replays: 2 ok")));
  EXPECT_THAT(exits(0, "here=$PWD; cd /; replay verify --suite \"$here\""), HasSubstr("2 ok"));
  exits(0, "cd replays; replay verify idle.rply && replay synctest idle.rply --check twice");
  exits(0, "cd replays; replay bless");
}

TEST_F(ReplayToml, IsPointedOutIfItIsNotUsed) {
  EXPECT_THAT(exits(2, R"(here=$PWD; cd /; replay verify "$here/replays")"),
              HasSubstr("replay.toml: not used"));
  EXPECT_THAT(exits(0, "replay verify replays"), Not(HasSubstr("not used")));
}

TEST_F(ReplayToml, YieldsToFlags) {
  must("sed 's/^HAY_PER_TICK.*/HAY_PER_TICK = 2/' farm.py > other.py");
  exits(1, "replay verify --model 'exec:python3 other.py'");
  folder.write("replay.toml",
               "model = 'exec:sleep 0.5; python3 farm.py'\nreplays = 'replays/idle.rply'\n"
               "start-timeout = 0.1");
  EXPECT_THAT(exits(2, "replay verify"), HasSubstr("no answer"));
  exits(0, "replay verify --start-timeout 60");
}

TEST_F(ReplayToml, RunsNothingForThoseWhoOnlyLook) {
  folder.write("replay.toml", "model = 'exec:touch ran'\nreplays = 'replays'\nbuild = 'touch ran'");
  must(R"(f=replays/idle.rply
    replay inspect $f; replay inspect --review $f; replay diff $f $f; replay state $f --at 199
    replay truncate $f -o cut.rply --to 9; replay report $f -o page.html; replay check $f
    replay convert $f -o text.jsonl; replay record -o colony.rply --ticks 1
    test ! -e ran)");
  exits(2, "replay verify");
  must("test -e ran");
}

TEST_F(ReplayToml, ReadsTheSameAsWindowsSavesIt) {
  folder.write("replay.toml",
               "\xef\xbb\xbfmodel = \"exec:python3 farm.py\"\r\n"
               "replays = ['.\\replays\\', 'replays/*.rply']\r\n"
               "[expect]\r\nstate = 'hay == 200'");
  EXPECT_THAT(exits(0, "replay verify"),
              AllOf(HasSubstr("1 expectation met"), HasSubstr("2 replays: 2 ok")));
}

TEST_F(ReplayToml, AFaultNamesItsLineAndChangesNoFile) {
  setRule("HAY_PER_TICK", 2);
  const std::string before = checksums();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"biuld = 'make'", R"(line 3: there is no key "biuld" here; did you mean "build"?)"},
      {"build = make", "line 3: column"},
      {R"(build = "tools\make")", "single quotes"},
      {"build = 3", "line 3: build has to be some text"},
      {"lean = 'yes'", "line 3: lean has to be true or false"},
      {"reuse-process = 1", "line 3: reuse-process has to be true or false"},
      {"timeout = -1", "line 3: timeout has to be a number"},
      {"build = '\xe9'", "not UTF-8"},
      {"[[expect]]\nreplays = 'replays/x*'\nstate = 'a'", R"(line 4: "replays/x*" matches no)"},
      {"[[expect]]\nreplays = 'idle.jsonl'\nstate = 'a'", "no replay of the suite"},
      {"[[expect]]\nreplays = 'replays'", "line 3: this expects nothing"},
      {"[[expect]]\nstate = 'wool = 1'", "line 4: `wool = 1`: character 6: write =="},
      {"[[expect]]\nstate = 'wool'\nat = 'soon'", "line 5: at has to be a tick"},
      {"[[expect]]\nmarker = 'win'\nat = 5", "line 5: at is the time of a state"},
      {"[[expect]]\nmax-rejected = 1", "line 4: max-rejected has to be a percentage"},
      {"[[expect]]\nstate = 'a'\nlean = true", "move it above"},
      {"[[quarantine]]\nreplays = 'replays'", "line 3: a quarantine needs a reason"},
      {"[[expect]]\nreplays = 'replays/idle.rply'\nstate = 'wol == 0'",
       R"(line 5: `wol == 0`: character 1: there is no field "wol"; did you mean "wool"?)"}};
  for (const auto& [lines, message] : cases) {
    folder.write("replay.toml", top + lines);
    EXPECT_THAT(exits(2, "replay verify"), HasSubstr(message));
    EXPECT_THAT(exits(2, "replay bless"), AllOf(HasSubstr("replay.toml: "), HasSubstr(message)));
  }
  folder.write("replay.toml", "replays = 'replays'\nmodel = 'farm'");
  EXPECT_THAT(exits(2, "replay bless"), HasSubstr("replay.toml: line 2: there is no model"));
  EXPECT_EQ(checksums(), before);
}

TEST(Patterns, FindTheSameReplaysOnceAFolderIsIndexed) {
  const TempFolder folder;
  for (const char* name : {"1.rply", "11.rply", "ab.rply", "a/b.rply", "a/x/1.rply", "größe.rply"})
    folder.write(name, "");
  ReplayFinder finder(folder.path());
  const std::pair<const char*, std::size_t> patterns[] = {
      {"*", 6},   {"*.rply", 4},     {"**/1.rply", 2}, {"*1.rply", 2},   {"a**/b.rply", 2},
      {"?/x", 1}, {"gr??e.rply", 1}, {"a*", 3},        {"**/x/**/*", 1}, {"*none*", 0}};
  for (int round = 0; round < 2; ++round) {
    for (const auto& [pattern, count] : patterns) {
      EXPECT_EQ(finder.matching(pattern).size(), count) << pattern;
      EXPECT_EQ(finder.matching(pattern), ReplayFinder(folder.path()).matching(pattern)) << pattern;
    }
  }
}

TEST(Patterns, OfManyTablesAreMatchedInLinearTime) {
  const TempFolder folder;
  constexpr int count = 4000;
  std::string toml = "replays = 'r'\n";
  for (int each = 0; each < count; ++each) {
    const std::string name = "bug" + std::to_string(each);
    folder.write("r/x-" + name + ".rply", "");
    toml += fmt::format(
        "[[expect]]\nmarker = 'all'\n[[expect]]\nreplays = 'r/*-{0}.*'\nmarker = '{0}'\n"
        "[[quarantine]]\nreplays = '**/*-{0}.rply'\nreason = '{0}'\n",
        name);
  }
  const SuiteEntry entry =
      Suite(SuiteFile::read(folder.write("replay.toml", toml))).entryOf(folder / "r/x-bug7.rply");
  ASSERT_EQ(entry.expectations.size(), count + 1);
  EXPECT_EQ(entry.expectations[8].text, "bug7");
  EXPECT_EQ(entry.quarantineReason, "bug7");
}

TEST(Patterns, MatchNamesAndFolders) {
  EXPECT_TRUE(matchesPattern("*.rply", "a.rply"));
  EXPECT_FALSE(matchesPattern("*.rply", "x/a.rply"));
  EXPECT_TRUE(matchesPattern("**/a*", "a.rply"));
  EXPECT_TRUE(matchesPattern("**/a*", "x/y/a.rply"));
  EXPECT_FALSE(matchesPattern("**/a*", "x/ba.rply"));
  EXPECT_TRUE(matchesPattern("gr??e", "größe"));
  EXPECT_FALSE(matchesPattern("a?b", "a/b"));
  EXPECT_FALSE(matchesPattern("*a*a*a*a*a*a*a*a*a*a*b", std::string(200, 'a')));
}

}  // namespace
}  // namespace replay::test
