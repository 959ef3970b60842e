#include "support/vault_folder.h"

namespace replay::test {
namespace {

class Verify : public VaultFolder {
 protected:
  /// Two that pass with the models `off-by-one` and `crash`, and three copies of the story.
  void makeCorpus() const {
    must(
        "mkdir all; for n in a c e; do cp story.rply all/$n.rply; done; "
        "for n in b d; do game truncate story.rply -o all/$n.rply --to 200; done");
  }
};

TEST_F(Verify, NamesTheTickAndTheFieldOfARuleChangedByOne) {
  const std::string result = json("game verify story.rply --model off-by-one", 1);
  EXPECT_EQ(at(result, {"verdict", "lastAgreeingTick", "firstDivergentTick", "fieldsTick",
                        "fields/0/path"}),
            "diverged 249 250 299 gold");
}

TEST_F(Verify, MakesACrashOrAHangOneReplaysVerdictWithItsTick) {
  makeCorpus();
  for (const auto& [options, verdict] : {std::pair("crash", "crashed"),
                                         {"throw", "crashed"},
                                         {"hang --timeout 0.5 -j 3", "timeout"},
                                         {"'exec:faulty-game host --model crash'", "crashed"}}) {
    const Ran ran = run(fmt::format("game verify all --json --model {}", options));
    EXPECT_EQ(ran.status, 1);
    const std::vector<std::string> lines = ran.lines();
    ASSERT_EQ(lines.size(), 5) << ran.err;
    EXPECT_EQ(at(lines[2], {"file", "verdict", "failingTick", "lastAgreeingTick", "ticks",
                            "commandsAround/7/command"}),
              fmt::format(R"(all/c.rply {} 450 449 700 {{"cut":{{"wire":"black"}}}})", verdict));
    EXPECT_EQ(at(lines[3], {"file", "verdict"}), "all/d.rply ok");
  }
}

TEST_F(Verify, PutsADivergenceBeforeALaterCrashAndDamageBeforeBoth) {
  EXPECT_EQ(at(json("game verify story.rply --model late-crash", 1), {"verdict", "failingTick"}),
            "diverged 250");
  std::string file = folder.read("story.rply");
  file[file.size() - 300] ^= 1;
  folder.write("damaged.rply", file);
  EXPECT_EQ(at(json("game verify damaged.rply --model crash", 2), {"verdict"}), "corrupt");
  EXPECT_EQ(at(json("game verify damaged.rply --model crash --split", 2), {"verdict"}), "corrupt");
}

TEST_F(Verify, GroupsFailuresByFieldAndGivesTheSameReportWithAnyNumberOfJobs) {
  makeCorpus();
  const Ran ran = run("game verify all --model off-by-one -j 1");
  EXPECT_THAT(
      ran.out,
      HasSubstr("diverged: the first field is not known (3 replays)\n  all/a.rply at tick 250\n"));
  EXPECT_THAT(run("cp story.rply old.rply; game bless old.rply --history; game verify old.rply all "
                  "--model off-by-one")
                  .out,
              HasSubstr("diverged: gold (1 replay)\n"));
  EXPECT_THAT(ran.out, HasSubstr("5 replays: 2 ok, 3 diverged"));
  EXPECT_EQ(run("game verify all --model off-by-one -j 4").out, ran.out);
  EXPECT_THAT(run("game verify all --model off-by-one --fail-fast").out,
              HasSubstr("5 replays: 1 diverged, 4 not run"));
}

TEST_F(Verify, EndsOnOneScreenHoweverManyGroupsThereAre) {
  const Ran ran = run(R"(line=$(game verify story.rply --model off-by-one --json)
      for n in $(seq 30); do echo "$line" | sed "s/the first field is not known/field$n/"; done |
        game verify --merge - | tail -n 30)");
  EXPECT_THAT(ran.out, HasSubstr("\ndiverged: field1 (1 replay)\n  Reproduce: "));
  EXPECT_THAT(ran.out, HasSubstr("\nand 20 more groups\n"));
}

TEST_F(Verify, PrintsCommandsThatWorkWhateverTheFileIsCalled) {
  for (const std::string name :
       {"it's $(touch x) `a` \"b\".rply", "-dash.rply", "new\nline\x1b.rply"}) {
    folder.write(name, folder.read("story.rply"));
    folder.write("list", name + '\0');
    const std::string result =
        json("game verify --files-from list --model 'exec:faulty-game host --model crash'", 1);
    EXPECT_EQ(at(json(jsonAt(result, "reproduce"), 1), {"verdict", "failingTick"}), "crashed 450");
    EXPECT_EQ(at(json(jsonAt(result, "shrink"), 0), {"commands"}), "3");
  }
  EXPECT_EQ(run("test -e x").status, 1);
}

TEST_F(Verify, WritesJUnitAndAnnotationsInWhichANameStaysText) {
  makeCorpus();
  must("mv all/a.rply 'all/a<&\",%.rply'; echo junk > all/f.rply");
  const Ran ran = run("game verify all --model off-by-one --junit report.xml --github");
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.out, HasSubstr("\n::error file=all/a<&\"%2C%25.rply,title=diverged%3A the first "
                                 "field is not known::diverged at tick 250"));
  EXPECT_EQ(must("xmllint --xpath 'concat(count(//testcase), count(//failure), count(//error), "
                 "//testsuite/@failures, //testcase[1]/@name)' report.xml"),
            "6313all/a<&\",%.rply\n");
  EXPECT_THAT(trouble("game verify --junit story.rply all"), HasSubstr("name an .xml file"));
}

TEST_F(Verify, LeadsGitBisectPastACommitThatCannotBeTested) {
  const std::string log =
      must(R"(git init -q .; git config user.name t; git config user.email t@example.com
      n=0; for model in vault vault vault missing vault off-by-one off-by-one; do
        n=$((n + 1)); echo $model > model; git add model; git commit -q --allow-empty -m "change $n"
      done
      git bisect start HEAD HEAD~6 > /dev/null
      git bisect run sh -c 'faulty-game verify story.rply --bisect --model $(cat model)' >&2
      git log -1 --format=%s refs/bisect/bad; git bisect log | grep -c '^# skip')");
  EXPECT_EQ(log, "change 6\n1\n");
}

TEST_F(Verify, CountsKindsAndNamesThoseNeverUsed) {
  EXPECT_THAT(must("game verify story.rply --coverage"),
              HasSubstr("5 of 7 kinds covered; never accepted: dial, note"));
  EXPECT_EQ(at(json("game verify story.rply --coverage", 0), {"kinds/fire"}),
            R"({"accepted":1,"rejected":1})");
}

TEST_F(Verify, SplitsToTheSameResultAsAStraightRun) {
  must(
      "game record -o long.rply --script story.jsonl --ticks 700 --keyframe-interval 40; "
      "game convert long.rply -o long.jsonl; head -c 4000 long.rply > cut.rply");
  for (const std::string options : {"long.rply", "long.jsonl", "cut.rply",
                                    "long.rply --model off-by-one", "long.rply --model crash"}) {
    const Ran straight = run("game verify --json " + options);
    const std::initializer_list<std::string> keys = {
        "verdict",     "ticks",  "hashesChecked", "lastAgreeingTick",
        "failingTick", "fields", "complete"};
    EXPECT_EQ(at(json("game verify --split " + options, straight.status), keys),
              at(straight.out, keys));
  }
}

TEST_F(Verify, SaysWhichKeyframeASplitRunTrusted) {
  must(
      "game record -o long.rply --script story.jsonl --ticks 700 --keyframe-interval 40 --model "
      "unsaved; "
      "game verify long.rply --model unsaved");
  const std::string result = json("game verify long.rply --model unsaved --split", 1);
  EXPECT_EQ(at(result, {"failingTick", "fromKeyframe"}), "99 79");
  EXPECT_EQ(run(jsonAt(result, "reproduce")).status, 1);
}

TEST_F(Verify, ShowsTheFieldsOfTwoBuildsAtTheVeryTickWithNoHashesToGoBy) {
  must(
      "game record -o sparse.rply --script story.jsonl --ticks 700 --hash-interval 0 "
      "--keyframe-interval 0");
  for (const char* builds :
       {"--model off-by-one --against vault",
        "--model 'exec:faulty-game host --model off-by-one' --against 'exec:faulty-game host'",
        "--model late-crash --against single"}) {
    const std::string result = json(fmt::format("game verify sparse.rply {}", builds), 1);
    EXPECT_EQ(at(result, {"firstDivergentTick", "fieldsTick", "fields"}),
              R"(250 250 [{"path":"gold","a":9640,"b":9639}])");
  }
  EXPECT_EQ(at(json("game verify story.rply --model single --against single", 0), {"verdict"}),
            "ok");
  EXPECT_THAT(run("game verify story.rply --model off-by-one --against off-by-one").out,
              HasSubstr("the two builds agree, but not with the recording"));
}

TEST_F(Verify, MeasuresFloatsInUlpsAndPrintsOnlyASmallCount) {
  EXPECT_THAT(run("cat story.rply | game verify - --model rounding --against vault").out,
              HasSubstr("heat: 0.1 -> 0.10000001 (1 ULP)"));
  must("game edit story.rply -o late.rply --shift 2 --from 300");
  EXPECT_THAT(run("game diff story.rply late.rply").out, HasSubstr("heat: 0.1 -> 0\n"));
  EXPECT_THAT(run("game diff story.rply late.rply --json").out, HasSubstr(R"("ulps":1036831949)"));
}

TEST_F(Verify, MergesShardsIntoTheReportOfOneRun) {
  makeCorpus();
  const std::string verify = "game verify all --model off-by-one --coverage";
  run(fmt::format("for i in 1 2 3; do {} --shard $i/3 --json > $i.json; done", verify));
  EXPECT_EQ(must("cat [123].json | wc -l; grep -c diverged -h [123].json"), "5\n1\n1\n1\n");
  const Ran merged = run("game verify --merge 3.json 1.json 2.json --junit merged.xml");
  EXPECT_EQ(merged.status, 1);
  EXPECT_EQ(merged.out, run(verify + " --junit whole.xml").out);
  const std::string withoutTimes = R"(sed 's/ time="[0-9.]*"//' )";
  EXPECT_EQ(must(withoutTimes + "merged.xml"), must(withoutTimes + "whole.xml"));
  EXPECT_EQ(
      run(R"((printf '\xef\xbb\xbf'; sed 's/$/\r\n/' [123].json) | game verify --merge -)").out,
      merged.out);
  EXPECT_EQ(run("mkdir -p got/x; cp [123].json got/x; game verify --merge got").out, merged.out);
  EXPECT_THAT(trouble("game verify --merge 1.json 2.json"), HasSubstr("a shard is missing"));
  EXPECT_THAT(trouble("game verify --merge 1.json 2.json 3.json 2.json"),
              HasSubstr("reported already"));
  EXPECT_THAT(trouble("game verify all --shard 0/3"), HasSubstr("from 1 to 3"));
  EXPECT_THAT(trouble("game verify all --shard 9/9 --json"), HasSubstr("nothing to check"));
}

TEST_F(Verify, LeavesNoProcessBehindWhenItIsStopped) {
  makeCorpus();
  for (const char* signal : {"INT", "KILL", "PIPE"}) {
    must(fmt::format(R"(set -m; faulty-game verify all --model hang -j 2 & parent=$!
        until workers=$(cat /proc/$parent/task/$parent/children); [ $(wc -w <<< $workers) = 2 ]; do sleep 0.01; done
        kill -{} $parent; wait $parent || true
        for worker in $workers; do
          timeout 20 sh -c "while grep -qs 'State:.[RSD]' /proc/$worker/status; do sleep 0.01; done"
        done)",
                     signal));
  }
}

TEST_F(Verify, RaisesNoAlarmInAThousandCleanRuns) {
  must(
      "mkdir all; for seed in $(seq 10); do replay record -o $seed.rply --seed $seed --ticks 60 "
      "--ai 2; done; "
      "for copy in $(seq 100); do mkdir all/$copy; cp [0-9]*.rply all/$copy; done");
  EXPECT_THAT(must("replay verify all"), HasSubstr("\n1000 replays: 1000 ok\n"));
}

TEST_F(Verify, BecomesATestForEachReplayThroughCMake) {
  makeCorpus();
  folder.write("CMakeLists.txt", fmt::format(R"(cmake_minimum_required(VERSION 3.21)
project(game NONE)
enable_testing()
include("{}")
replay_add_tests(all PROGRAM faulty-game ARGS --model off-by-one)
)",
                                             sourcePath("libreplay/replay_tests.cmake")));
  const Ran ran =
      run("cmake -B build -G Ninja && cp all/b.rply 'all/later one.rply' && cmake --build build && "
          "ctest --test-dir build -L replay");
  EXPECT_THAT(ran.out, HasSubstr("3 tests failed out of 6"));
  EXPECT_THAT(ran.out, HasSubstr("all/c.rply (Failed)"));
}

}  // namespace
}  // namespace replay::test
