#include <gmock/gmock.h>

#include "support/shell.h"

namespace replay::test {
namespace {

TEST(Samples, HaveEveryKindOfCommandAccepted) {
  const TempFolder folder;
  const std::string samples = "'" + sourcePath("sample_replays") + "'";
  EXPECT_THAT(mustRun(folder, "replay verify --no-suite --coverage " + samples + "/clip.rply"),
              ::testing::HasSubstr("ever accepted"));
  EXPECT_THAT(mustRun(folder, "replay verify --no-suite --coverage " + samples),
              ::testing::Not(::testing::HasSubstr("ever accepted")));
}

}  // namespace
}  // namespace replay::test
