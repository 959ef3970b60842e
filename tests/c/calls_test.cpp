#include <span>

#include "replay/replay.h"
#include "support/host_test.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

using ReaderHandle = std::unique_ptr<replay_reader, decltype(&replay_reader_close)>;

std::uint64_t hashOf(std::int64_t total) { return total * 0x9e3779b97f4a7c15U; }

std::int64_t sumOf(const replay_tick& tick) {
  std::int64_t sum = 0;
  for (const replay_command& command : std::span(tick.commands, tick.command_count)) {
    sum += std::stoll(static_cast<const char*>(command.payload));
  }
  return sum;
}

class CCalls : public HostTest {
 protected:
  replay_recorder* openRecorder(int overwrite) {
    const replay_recorder_options options{.abi_version = REPLAY_ABI_VERSION,
                                          .overwrite = overwrite};
    return replay_recorder_open_with(path.c_str(), &header, &options);
  }

  /// From tick 100, each tick adds its number to a total, by one of seven players.
  void record(std::int64_t ticks, bool finishes) {
    replay_recorder* recorder = openRecorder(0);
    ASSERT_NE(recorder, nullptr) << replay_last_error();
    std::int64_t total = 0;
    for (std::int64_t number = 100; number < 100 + ticks; ++number) {
      const std::string payload = std::to_string(number);
      const std::string source = "p" + std::to_string(number % 7);
      ASSERT_EQ(replay_recorder_add(recorder, source.c_str(), payload.data(), payload.size()), 0);
      const replay_tick* tick = replay_recorder_begin_tick(recorder, number == 101 ? 250 : -1);
      ASSERT_EQ(tick->commands[0].source, source);
      total += sumOf(*tick);
      replay_recorder_set_hash(recorder, hashOf(total));
      if (number == 102) replay_recorder_reject(recorder, 0, "too dear");
      if (number == 103) replay_recorder_mark(recorder, "a fine move", 0);
      const std::string save = std::to_string(total);
      if (replay_recorder_wants_keyframe(recorder) == 1) {
        replay_recorder_set_keyframe(recorder, save.data(), save.size(), nullptr, 0);
      }
    }
    ASSERT_EQ(finishes ? replay_recorder_finish(recorder) : 0, 0);
    replay_recorder_close(recorder);
  }

  ReaderHandle open() {
    return {replay_reader_open(path.c_str(), REPLAY_ABI_VERSION), replay_reader_close};
  }

  /// Returns how many ticks it played.
  static int playOn(replay_reader* reader, std::int64_t total) {
    int count = 0;
    for (const replay_tick* tick = nullptr; replay_reader_next(reader, &tick) == 1; ++count) {
      total += sumOf(*tick);
      EXPECT_EQ(tick->microseconds, tick->number == 101 ? 250 : -1);
      EXPECT_EQ(replay_reader_has_hash(reader), 1);
      EXPECT_EQ(replay_reader_hash_differs(reader, hashOf(total)), 0);
      EXPECT_EQ(replay_reader_hash_differs(reader, hashOf(total + 1)), 1);
    }
    return count;
  }

  std::string path = folder / "game.rply";
  replay_header header{.abi_version = REPLAY_ABI_VERSION,
                       .info = {.name = "sums", .command_schema = "json", .state_schema = "json"},
                       .seed = 9,
                       .first_tick = 100};
};

TEST_F(CCalls, ReadBackWhatTheyRecordAndSoDoTheTools) {
  record(900, true);
  const ReaderHandle reader = open();
  EXPECT_STREQ(replay_reader_header(reader.get())->info.name, "sums");
  EXPECT_EQ(replay_reader_header(reader.get())->seed, 9U);
  EXPECT_EQ(replay_reader_tick_count(reader.get()), 900);
  EXPECT_EQ(playOn(reader.get(), 0), 900);
  EXPECT_EQ(replay_reader_is_complete(reader.get()), 1);
  EXPECT_THAT(must("replay convert game.rply -o - --format jsonl"),
              AllOf(HasSubstr("too dear"), HasSubstr("a fine move")));
}

TEST_F(CCalls, SeekToTheKeyframeBeforeATickOrElseToTheStart) {
  record(900, true);
  const ReaderHandle reader = open();
  replay_bytes save{};
  ASSERT_EQ(replay_reader_seek(reader.get(), 800, &save), 0);
  EXPECT_EQ(playOn(reader.get(), std::stoll(static_cast<const char*>(save.data))), 400);
  ASSERT_EQ(replay_reader_seek(reader.get(), 200, &save), 0);
  EXPECT_EQ(save.data, nullptr);
  EXPECT_EQ(playOn(reader.get(), 0), 900);
  EXPECT_EQ(replay_reader_seek(reader.get(), 1000, &save), -1);
}

TEST_F(CCalls, LeaveAReadableReplayIfTheyDoNotFinish) {
  record(10, false);
  const ReaderHandle reader = open();
  EXPECT_EQ(playOn(reader.get(), 0), 10);
  EXPECT_EQ(replay_reader_is_complete(reader.get()), 0);
}

TEST_F(CCalls, ReadTheCommandsOfAClipWithNoStartStateButJudgeHashesOnlyFromAKeyframe) {
  record(900, true);
  Reader whole(path);
  WholeReplay clip = WholeReplay::read(whole);
  clip.header.startUnknown = true;
  path = folder.write("clip.rply", asText(clip.toRply()));
  const ReaderHandle reader = open();
  ASSERT_NE(reader, nullptr) << replay_last_error();
  const replay_tick* tick = nullptr;
  ASSERT_EQ(replay_reader_next(reader.get(), &tick), 1);
  EXPECT_EQ(sumOf(*tick), 100);
  EXPECT_EQ(replay_reader_hash_differs(reader.get(), 0), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("starts with no state"));
  replay_bytes save{};
  EXPECT_EQ(replay_reader_seek(reader.get(), 200, &save), -1);
  ASSERT_EQ(replay_reader_seek(reader.get(), 800, &save), 0);
  EXPECT_EQ(playOn(reader.get(), std::stoll(static_cast<const char*>(save.data))), 400);
}

TEST_F(CCalls, RecordHistoryAndChannelsAndKeepOnlyTheLastTicks) {
  const replay_recorder_options options{.abi_version = REPLAY_ABI_VERSION, .keep_last_ticks = 20};
  replay_recorder* recorder = replay_recorder_open_with(path.c_str(), &header, &options);
  ASSERT_NE(recorder, nullptr) << replay_last_error();
  for (int count = 0; count < 100; ++count) {
    const std::string state = std::to_string(replay_recorder_begin_tick(recorder, -1)->number);
    ASSERT_EQ(replay_recorder_set_view(recorder, state.data(), state.size()), 0);
    ASSERT_EQ(replay_recorder_hash_channel(recorder, "physics", "ab", 2), 0);
    if (replay_recorder_wants_keyframe(recorder) == 1) {
      replay_recorder_set_keyframe(recorder, state.data(), state.size(), nullptr, 0);
    }
  }
  ASSERT_EQ(replay_recorder_set_keyframe(recorder, nullptr, 0, "199", 3), 0);
  ASSERT_EQ(replay_recorder_finish(recorder), 0) << replay_last_error();
  replay_recorder_close(recorder);
  const std::string summary = must("replay inspect game.rply --json");
  EXPECT_THAT(std::stoi(jsonAt(summary, "ticks")), AllOf(testing::Ge(20), testing::Le(40)));
  EXPECT_EQ(jsonAt(summary, "hashes/physics"), jsonAt(summary, "ticks"));
  EXPECT_EQ(jsonAt(summary, "historyTicks"), jsonAt(summary, "ticks"));
  EXPECT_THAT(must("replay convert game.rply -o - --format jsonl"),
              HasSubstr(R"({"tick":199,"keyframe":null,"view":"MTk5"})"));
}

TEST_F(CCalls, ReturnEachFailureWithItsReason) {
  EXPECT_EQ(open(), nullptr);
  EXPECT_THAT(replay_last_error(), HasSubstr("game.rply: cannot open it"));
  EXPECT_EQ(replay_reader_open(path.c_str(), 99), nullptr);
  EXPECT_THAT(replay_last_error(), HasSubstr("ABI version 99"));
  EXPECT_EQ(replay_recorder_finish(nullptr), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("recorder is null"));

  replay_recorder* recorder = openRecorder(0);
  EXPECT_EQ(replay_recorder_add(recorder, "p1", "{oops", 5), -1);
  EXPECT_EQ(replay_recorder_set_hash(recorder, 1), -1);
  EXPECT_EQ(replay_recorder_add(recorder, "p2", "1", 1), 0);
  EXPECT_STREQ(replay_recorder_begin_tick(recorder, -1)->commands[0].source, "p2");
  EXPECT_EQ(replay_recorder_finish(recorder), 0);
  replay_recorder_close(recorder);
  EXPECT_EQ(jsonAt(must("replay inspect game.rply --json"), "sources/0/name"), "p2");

  EXPECT_EQ(openRecorder(0), nullptr);
  EXPECT_THAT(replay_last_error(), HasSubstr("exists"));
  header.info.command_schema = "jsno";
  EXPECT_EQ(openRecorder(1), nullptr);
  EXPECT_THAT(replay_last_error(), HasSubstr("command_schema"));
}

}  // namespace
}  // namespace replay::test
