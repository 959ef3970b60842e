#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

TEST(Permissions, NoOutputIsReadableByMoreAccountsThanItsInput) {
  const TempFolder folder;
  mustRun(folder, "umask 022; mkdir in && replay record -o in/a.rply --ticks 50");
  const std::vector<std::string> commands = {
      "convert in/a.rply --format jsonl -o out",
      "convert - --format rply -o out < in/a.rply",
      "convert in --format csv -o out",
      "convert in --format jsonl --out-dir all && mv all/a.jsonl out",
      "edit in/a.rply --shift 1 --format rply -o out",
      "truncate in/a.rply --to 9 --format rply -o out",
      "recover in/a.rply --format rply -o out",
      "bless in/a.rply --format rply -o out",
      "report in/a.rply -o out",
      "record --script in/a.rply --ticks 5 -o out.rply && mv out.rply out",
      "record --resume in/a.rply --ticks 60 -o out.rply && mv out.rply out",
      "state in/a.rply --at 9 --save out.rply && mv out.rply out"};
  for (const std::string mode : {"600", "640", "644"}) {
    for (const std::string& command : commands) {
      mustRun(folder, fmt::format("umask 022; rm -rf out all; chmod {} in/a.rply; replay {}", mode,
                                  command));
      EXPECT_EQ(mustRun(folder, "stat -c %a out"), mode + "\n") << command;
    }
  }
}

}  // namespace
}  // namespace replay::test
