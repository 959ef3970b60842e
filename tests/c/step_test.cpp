#include "c_test.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

/// Counts its ticks. Its hash is constant, and it gives the count as a channel when it is hashed.
const replay_plugin lateChannel{
    .abi_version = REPLAY_ABI_VERSION,
    .start = [](void* game, std::uint64_t, const char*,
                replay_host*) { *static_cast<int*>(game) = 0; },
    .step = [](void* game, const replay_tick*, replay_host*) { ++*static_cast<int*>(game); },
    .hash = [](void* game, replay_host* host) -> std::uint64_t {
      host->hash_channel(host, "count", game, sizeof(int));
      return 1;
    }};

// Such a table could not verify its own replay.
TEST_F(CTest, AChannelOutsideStepIsRefusedWhileRecordingToo) {
  int count = 0;
  const replay_recorder_setup setup{.header = header, .plugin = &lateChannel, .game = &count};
  const RecorderHandle recorder(replay_recorder_start(path.c_str(), &setup), replay_recorder_close);
  EXPECT_EQ(replay_recorder_step(recorder.get(), -1), REPLAY_LOST);
  EXPECT_THAT(replay_last_error(), HasSubstr("for step only"));
  EXPECT_EQ(count, 1);
}

}  // namespace
}  // namespace replay::test
