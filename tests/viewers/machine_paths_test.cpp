#include "report/machine_paths.h"

#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(MachinePaths, LeaveOnlyTheirFilesName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"replay verify a.rply --model 'exec:python3 /srv/ida/g.py' --suite /srv/ida/replay.toml",
       "replay verify a.rply --model 'exec:python3 g.py' --suite replay.toml"},
      {R"(File "/srv/Ida Moss/my new game/g.py", line 5 | x = 1 / 0)",
       R"(File "g.py", line 5 | x = 1 / 0)"},
      {R"(at C:\Users\Ida Moss\game\Main.cs:line 3)", "at Main.cs:line 3"},
      {R"({"saves":"D:\\ida\\saves","n":1})", R"({"saves":"saves","n":1})"},
      {R"(cannot open \\nas\ida\a.rom)", "cannot open a.rom"},
      {"libretro:/opt/ida/core.so -I/home/ida/x.h ../../home/ida/y.h", "libretro:core.so x.h y.h"},
      {"see file:///srv/ida/log.txt or ~/ida/log.txt", "see file:log.txt or log.txt"},
      {"it ran in /home/ida and /Users/ida/", "it ran in ~ and ~"},
      {"no postgres://ida:pw@db.invalid/x?key=k", "no postgres://db.invalid/x"},
      {"a long line: /srv/ida...", "a long line: ..."},
      {"replay verify tcp://127.0.0.1:7450/0123abcd -j 1",
       "replay verify tcp://127.0.0.1:7450 -j 1"},
  };
  for (const auto& [text, shown] : cases) EXPECT_EQ(report::withoutMachinePaths(text), shown);
  for (const std::string same : {"./game ../old/replay tests/a.rply", "3/4 of /help, and/or none",
                                 "https://example.invalid/a/b", "res://scripts/game.gd:4"}) {
    EXPECT_EQ(report::withoutMachinePaths(same), same);
  }
}

TEST(MachinePaths, AreNotOnThePageOfACrashOrOfADivergence) {
  const TempFolder folder;
  mustRun(folder, R"(mkdir -p 'ida moss/hush' && cd 'ida moss/hush'
    replay record -o a.rply --ticks 400 --ai 0
    printf '%s\n' 'echo "failed in $PWD/rules.lua" >&2; exit 1' > crash.sh
    echo '{"units":{"worker":{"carries":3}}}' > odd.json
    replay report "$PWD/a.rply" -o ../../crash.html --model "exec:sh '$PWD/crash.sh'"
    cd ../..
    replay report "$PWD/ida moss/hush/a.rply" -o odd.html --config "$PWD/ida moss/hush/odd.json")");
  const auto isDiscreet = AllOf(Not(HasSubstr("ida moss")), Not(HasSubstr("hush")));
  EXPECT_TRUE(testing::Value(folder.read("crash.html"),
                             AllOf(HasSubstr("failed in rules.lua"), isDiscreet)));
  EXPECT_TRUE(testing::Value(folder.read("odd.html"), AllOf(HasSubstr("odd.json"), isDiscreet)));
}

TEST(MachinePaths, ACommandIsOnThePageOnlyIfItIsPlainWords) {
  const TempFolder folder;
  mustRun(folder, R"(replay record -o a.rply --ticks 20 --meta saves=/home/hush/x/a.sav
    replay record -o b.rply --ticks 20 --seed 2
    echo 'exit 1' > crash.sh
    echo 'model = "exec:KEY=hush sh crash.sh"' > replay.toml
    replay report a.rply -o plain.html --model 'exec:sh ./crash.sh'
    replay report a.rply -o 1.html --model "exec:KEY='hush' sh crash.sh"
    replay report a.rply -o 2.html --model 'exec:sh crash.sh --token hush'
    replay report a.rply -o 3.html --model 'exec:sh crash.sh
      sh crash.sh -I/opt/hush/x'
    replay report a.rply -o 4.html --suite replay.toml
    replay report a.rply b.rply -o 5.html --model 'exec:K=1 replay host' \
      --against 'exec:K=1 replay host --hush')");
  EXPECT_TRUE(testing::Value(folder.read("plain.html"), HasSubstr("exec:sh ./crash.sh")));
  for (const std::string page : {"1", "2", "3", "4", "5"}) {
    EXPECT_TRUE(testing::Value(folder.read(page + ".html"),
                               AllOf(HasSubstr("exec:COMMAND"), Not(HasSubstr("hush")))))
        << page;
  }
}

}  // namespace
}  // namespace replay::test
