#pragma once

#include "replay/replay.h"
#include "support/host_test.h"

namespace replay::test {

using ReaderHandle = std::unique_ptr<replay_reader, decltype(&replay_reader_close)>;
using RecorderHandle = std::unique_ptr<replay_recorder, decltype(&replay_recorder_close)>;

template <typename Data>
std::string textIn(const Data& field) {
  return {static_cast<const char*>(field.data), field.size};
}

/// Records, through the C calls, a game whose state is {"total":N}. Each tick adds its number.
class CTest : public HostTest {
 protected:
  RecorderHandle openRecorder() {
    return {replay_recorder_open_with(path.c_str(), &header, &options), replay_recorder_close};
  }
  static ReaderHandle openReader(const std::string& file) {
    return {replay_reader_open(file.c_str(), REPLAY_ABI_VERSION), replay_reader_close};
  }

  /// Plays one tick, and returns the result of set_state. It is 0 if that is not wanted.
  int play(replay_recorder* recorder, std::int64_t tick, bool isLast = false) {
    const std::string payload = std::to_string(tick);
    EXPECT_EQ(replay_recorder_add(recorder, "p1", payload.data(), payload.size()), 0);
    total += std::stoll(
        static_cast<const char*>(replay_recorder_begin_tick(recorder, -1)->commands[0].payload));
    if (!isLast && replay_recorder_wants_state(recorder) == 0) return 0;
    ++statesGiven;
    const std::string state = stateOf(total);
    return replay_recorder_set_state(recorder, state.data(), state.size(), canLoad);
  }

  void record(std::int64_t ticks) {
    total = statesGiven = 0;
    const RecorderHandle recorder = openRecorder();
    ASSERT_NE(recorder, nullptr) << replay_last_error();
    for (std::int64_t tick = 0; tick < ticks; ++tick) {
      ASSERT_EQ(play(recorder.get(), tick, tick == ticks - 1), 0) << replay_last_error();
    }
    ASSERT_EQ(replay_recorder_finish(recorder.get()), 0) << replay_last_error();
  }

  static std::string stateOf(std::int64_t sum) { return "{\"total\":" + std::to_string(sum) + "}"; }

  std::string path = folder / "game.rply";
  replay_header header{.abi_version = REPLAY_ABI_VERSION,
                       .info = {.name = "sums", .command_schema = "json", .state_schema = "json"}};
  replay_recorder_options options{.abi_version = REPLAY_ABI_VERSION, .overwrite = 1};
  int canLoad = 1;
  std::int64_t total = 0;
  std::int64_t statesGiven = 0;
};

}  // namespace replay::test
