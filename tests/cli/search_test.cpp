#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Search : public testing::Test {
 protected:
  Search() {
    mustRun(folder, R"(mkdir all
      replay record -o all/typed.rply --ticks 60 --ai 2 --ai-style restless
      (echo '{"replay":{"model":"any","commandSchema":"json","tickRate":[20,1]}}'
       replay inspect all/typed.rply --commands --json) | replay convert - -o all/json.rply)");
  }

  TempFolder folder;
};

/// One condition, as we spell it and as jq does.
struct Spelt {
  std::string ours;
  std::string jq;
};

Spelt randomCondition(std::mt19937& random, int depth) {
  const auto pick = [&](std::initializer_list<const char*> choices) -> std::string {
    return choices.begin()[random() % choices.size()];
  };
  if (depth > 0 && random() % 4 != 0) {
    const Spelt a = randomCondition(random, depth - 1);
    const Spelt b = randomCondition(random, depth - 1);
    const std::string op = pick({"and", "or", "not"});
    if (op == "not") return {fmt::format("not ({})", a.ours), fmt::format("({} | not)", a.jq)};
    return {fmt::format("({} {} {})", a.ours, op, b.ours),
            fmt::format("({} {} {})", a.jq, op, b.jq)};
  }
  const std::string op = pick({"==", "!=", "<", "<=", ">", ">="});
  const std::string field =
      pick({"tick", "time", "source", "rejected", "move.x", "move.unit", "build.y"});
  const auto number = random() % 40;
  if (field == "rejected") return {field, "(.rejected != null)"};
  if (field == "source") return {"source " + op + " \"ai1\"", "(.source " + op + " \"ai1\")"};
  if (field == "time")
    return {fmt::format("time {} {}", op, number % 3),
            fmt::format("(.tick / 20 {} {})", op, number % 3)};
  const std::string path = field == "tick" ? ".tick" : ".command." + field;
  return {fmt::format("{} {} {}", field, op, number),
          fmt::format("({0} != null and {0} {1} {2})", path, op, number)};
}

TEST_F(Search, AgreesWithAFilterOverTheTextForm) {
  mustRun(folder, "replay convert all/typed.rply -o text.jsonl");
  std::mt19937 random(16);
  int withMatches = 0;
  for (int round = 0; round < 25; ++round) {
    const Spelt condition = randomCondition(random, 3);
    const std::string expected =
        mustRun(folder, fmt::format("jq -c 'select(.command and {})' text.jsonl", condition.jq));
    withMatches += expected.empty() ? 0 : 1;
    for (const char* file : {"all/typed.rply", "all/json.rply"}) {
      EXPECT_EQ(shell(folder, fmt::format("replay inspect {} --commands --json --where '{}'", file,
                                          condition.ours))
                    .out,
                expected)
          << condition.ours << " in " << file;
    }
  }
  EXPECT_GT(withMatches, 12);
}

TEST_F(Search, EveryLineOfABatchNamesItsFileInOrder) {
  mustRun(folder, "for n in 1 2 3 4 5 6 7 8 9; do cp all/typed.rply all/z$n.rply; done");
  folder.write("all/m.rply", "not a replay");
  const std::string search = "replay inspect all --where 'move.x > 30' ";
  const Ran ran = shell(folder, search + "--commands --json -j 4");
  EXPECT_EQ(ran.status, 2);
  EXPECT_EQ(ran.out, shell(folder, search + "--commands --json -j 1").out);
  EXPECT_EQ(jsonAt(ran.lines().front(), "file"), "all/json.rply");
  EXPECT_EQ(jsonAt(ran.lines().back(), "file"), "all/z9.rply");
  const std::size_t each = (ran.lines().size() - 1) / 11;
  EXPECT_THAT(shell(folder, search + "--commands").lines(),
              testing::Each(testing::StartsWith("all/")));
  EXPECT_THAT(shell(folder, search + "--count").out,
              HasSubstr(fmt::format("all/z3.rply: {}\n", each)));
  EXPECT_EQ(
      mustRun(folder, "replay inspect all/json.rply all/z1.rply --list --where 'kind == \"move\"'"),
      "all/z1.rply\n");
  EXPECT_EQ(jsonAt(mustRun(folder, "replay inspect all/z1.rply --json --where 'move.x > 30'"),
                   "commands"),
            std::to_string(each));
}

TEST_F(Search, AWrongExpressionIsRefusedWithItsPlace) {
  for (const std::string file : {"all/typed.rply", "all/json.rply"}) {
    const Ran ran =
        shell(folder, "replay inspect --count --where 'tick > 1 and mvoe.x > 3' " + file);
    EXPECT_EQ(ran.status, 2);
    EXPECT_THAT(ran.err, AllOf(HasSubstr("character 14"), HasSubstr(R"(did you mean "move"?)")));
  }
  EXPECT_THAT(shell(folder, "replay inspect all/typed.rply --where 'tik > 1'").err,
              HasSubstr("\"tick\"?"));
  EXPECT_THAT(shell(folder, "replay inspect all/typed.rply --where 'kind == \"mov\"'").err,
              HasSubstr("\"move\"?"));
  EXPECT_THAT(shell(folder, "replay inspect missing.rply --where 'a >'").err,
              HasSubstr("character 4"));
}

TEST_F(Search, AJsonFieldNeedBeInOnlyOneReplayOfABatch) {
  folder.write("other.jsonl",
               "{\"replay\":{\"model\":\"any\",\"commandSchema\":\"json\"}}\n"
               "{\"tick\":3,\"source\":\"p1\",\"command\":{\"tick\":9,\"rare\":1}}\n");
  EXPECT_EQ(mustRun(folder,
                    "replay inspect all/json.rply other.jsonl --list --where 'rare == 1 and "
                    "command.tick == 9 and tick == 3'"),
            "other.jsonl\n");
}

TEST_F(Search, AFolderBecomesOneTable) {
  mustRun(folder,
          "replay convert all/typed.rply -o text.jsonl; (head -300 text.jsonl; echo nonsense) > "
          "all/m.jsonl");
  EXPECT_EQ(shell(folder, "replay convert all -o all.csv").status, 2);
  const std::string count =
      jsonAt(mustRun(folder, "replay inspect all/json.rply --json"), "commands");
  folder.write("count.py", R"(import collections, csv
rows = list(csv.DictReader(open('all.csv', encoding='utf-8-sig', newline='')))
moves = collections.Counter(row['file'] for row in rows if row['move.x'])
print(dict(collections.Counter(row['file'] for row in rows)), len(set(moves.values())), len(moves))
)");
  EXPECT_EQ(mustRun(folder, "python3 count.py"),
            fmt::format("{{'all/json.rply': {0}, 'all/typed.rply': {0}}} 1 2\n", count));
}

}  // namespace
}  // namespace replay::test
