// `record` refuses a flag that would have no effect on the replay.

#include "support/host_test.h"

namespace replay::test {
namespace {

using RecordFlags = HostTest;

TEST_F(RecordFlags, DoNotLoseToTheStartStateOfAClip) {
  folder.write("rules.json", R"({"workers": 20})");
  must("replay record -o whole.rply --ticks 40; replay truncate whole.rply --from 20 -o clip.rply");
  for (const std::string flag : {"--seed 42", "--config rules.json", "--workers 9"}) {
    EXPECT_THAT(refusalOf("replay record -o new.rply --script clip.rply " + flag),
                HasSubstr("clip.rply: it starts from a stored state"));
  }
  must("test ! -e new.rply; replay record -o new.rply --script clip.rply");
  EXPECT_EQ(
      jsonAt(must("replay record -o other.rply --script whole.rply --seed 42 --json"), "seed"),
      "42");
}

TEST_F(RecordFlags, NameNoStyleThatNoAiPlays) {
  for (const std::string flags : {"--ai 0", "--ai-style aggressive"}) {
    EXPECT_THAT(refusalOf("replay record -o a.rply " + flags + " --ai-style restless"),
                HasSubstr("no AI would play --ai-style restless"));
  }
}

TEST_F(RecordFlags, AskNoCompressionOfAPipe) {
  EXPECT_THAT(refusalOf("replay record -o - --compression max"), HasSubstr("record to a file"));
}

}  // namespace
}  // namespace replay::test
