#include <cstddef>
#include <cstring>
#include <map>

#include "c_test.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

class CRecording : public CTest {
 protected:
  /// For each tick of the file that `describe` gives a text for, that text.
  template <typename Describe>
  std::map<std::int64_t, std::string> byTick(Describe describe) {
    std::map<std::int64_t, std::string> found;
    const ReaderHandle reader = openReader(path);
    for (const replay_tick* tick = nullptr; replay_reader_next(reader.get(), &tick) == 1;) {
      const std::string text = describe(*replay_reader_details(reader.get()));
      if (!text.empty()) found[tick->number] = text;
    }
    return found;
  }

  static std::string hashSize(const replay_details& details) {
    return details.hash_count != 0 ? std::to_string(details.hashes[0].size) : "";
  }
  static std::string keyframe(const replay_details& details) {
    if (details.view.data == nullptr) return "";
    return (details.save.data != nullptr ? "save " : "view ") + textIn(details.view);
  }
};

TEST_F(CRecording, StoresHashesAndKeyframesAsItsOptionsSayAndAsksForNoOtherState) {
  options.hash_bits = 16;
  options.hash_interval = 4;
  options.keyframe_interval = 6;
  record(10);
  EXPECT_THAT(byTick(hashSize),
              ElementsAre(Pair(3, "2"), Pair(5, "8"), Pair(7, "2"), Pair(9, "8")));
  EXPECT_THAT(byTick(keyframe),
              ElementsAre(Pair(5, R"(save {"total":15})"), Pair(9, R"(save {"total":45})")));
  EXPECT_EQ(statesGiven, 4);

  options.hash_interval = options.keyframe_interval = REPLAY_NEVER;
  canLoad = 0;
  record(700);
  EXPECT_THAT(byTick(hashSize), ElementsAre(Pair(699, "8")));
  EXPECT_THAT(byTick(keyframe), ElementsAre(Pair(699, R"(view {"total":244650})")));
}

TEST_F(CRecording, CompressesHarderOnRequest) {
  options.hash_interval = REPLAY_NEVER;
  options.history = 1;
  record(3000);
  const std::uint64_t fast = os::sizeOf(path);
  options.compression = REPLAY_COMPRESSION_MAX;
  record(3000);
  EXPECT_LT(os::sizeOf(path), fast);
  EXPECT_EQ(jsonAt(must("replay state game.rply --at 4 --json"), "state/total"), "10");
}

TEST_F(CRecording, RefusesInvalidOptionsAndStatesAndChangesNothing) {
  const auto refusal = [&](replay_recorder_options invalid) {
    invalid.abi_version = REPLAY_ABI_VERSION;
    EXPECT_EQ(replay_recorder_open_with(path.c_str(), &header, &invalid), nullptr);
    return std::string(replay_last_error());
  };
  EXPECT_THAT(refusal({.compression = 7}), HasSubstr("no compression 7"));
  EXPECT_THAT(refusal({.hash_bits = 12}), HasSubstr("12 bits"));
  EXPECT_THAT(refusal({.hash_interval = -2}), HasSubstr("REPLAY_NEVER"));
  header.metadata_count = 1;
  EXPECT_THAT(refusal({}), HasSubstr("metadata is null"));
  EXPECT_THAT(folder.files(), testing::IsEmpty());

  header.metadata_count = 0;
  const RecorderHandle recorder = openRecorder();
  EXPECT_EQ(replay_recorder_set_state(recorder.get(), "1", 1, 1), -1);
  play(recorder.get(), 5);
  EXPECT_EQ(replay_recorder_set_state(recorder.get(), "[1,,]", 5, 1), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("the state at tick 0: not valid JSON"));
  ASSERT_EQ(replay_recorder_finish(recorder.get()), 0);
  EXPECT_THAT(byTick(keyframe), ElementsAre(Pair(0, R"(save {"total":5})")));
}

TEST_F(CRecording, GivesBackMetadataAttachmentsMarkersRejectionsAndChannels) {
  const replay_entry player{"player", "Zoë", 4};
  const replay_entry map{"map", "a\0b", 3};
  header.metadata = &player;
  header.attachments = &map;
  header.metadata_count = header.attachment_count = 1;
  const RecorderHandle recorder = openRecorder();
  play(recorder.get(), 1);
  replay_recorder_reject(recorder.get(), 0, "too dear");
  replay_recorder_mark(recorder.get(), "won", 1);
  replay_recorder_hash_channel(recorder.get(), "physics", "xy", 2);
  replay_recorder_attach(recorder.get(), "picture", "png", 3);
  play(recorder.get(), 2);
  ASSERT_EQ(replay_recorder_finish(recorder.get()), 0);

  const ReaderHandle reader = openReader(path);
  const replay_header& read = *replay_reader_header(reader.get());
  ASSERT_EQ(read.metadata_count + read.attachment_count, 2U);
  EXPECT_EQ(read.metadata->name + textIn(*read.metadata), "playerZoë");
  EXPECT_EQ(textIn(*read.attachments), textIn(map));
  EXPECT_EQ(replay_reader_details(reader.get()), nullptr);

  const replay_tick* tick = nullptr;
  replay_reader_next(reader.get(), &tick);
  const replay_details& details = *replay_reader_details(reader.get());
  ASSERT_THAT((std::array{details.rejection_count, details.marker_count, details.hash_count,
                          details.attachment_count}),
              ElementsAre(1, 1, 2, 1));
  EXPECT_STREQ(details.rejections->reason, "too dear");
  EXPECT_STREQ(details.markers->name, "won");
  EXPECT_EQ(details.markers->by_game, 1);
  EXPECT_EQ(details.hashes[1].name + textIn(details.hashes[1]), "physicsxy");
  EXPECT_EQ(details.attachments->name + textIn(*details.attachments), "picturepng");
  EXPECT_EQ(replay_reader_view_json(reader.get()), nullptr);

  replay_reader_next(reader.get(), &tick);
  EXPECT_EQ(replay_reader_details(reader.get())->marker_count, 0U);
  EXPECT_STREQ(replay_reader_view_json(reader.get()), R"({"total":3})");
}

TEST_F(CRecording, TellsACallerOfAnotherVersionToRebuild) {
  header.abi_version = 1;
  EXPECT_EQ(replay_recorder_open_with(path.c_str(), &header, &options), nullptr);
  EXPECT_THAT(replay_last_error(), AllOf(HasSubstr("ABI version 1"), HasSubstr("rebuild it")));
}

TEST_F(CRecording, WritesToAFunctionAndPlaysOnWhenThatFails) {
  struct Sink {
    std::string bytes;
    bool isFull = false;
  } sink;
  options.write_context = &sink;
  options.write = [](void* context, const void* data, std::size_t size) {
    Sink& into = *static_cast<Sink*>(context);
    if (!into.isFull) into.bytes.append(static_cast<const char*>(data), size);
    return into.isFull ? 28 : 0;
  };
  record(20);
  EXPECT_THAT(folder.files(), testing::IsEmpty());
  folder.write("whole.rply", std::exchange(sink.bytes, {}));
  EXPECT_EQ(jsonAt(must("replay inspect whole.rply --json"), "ticks"), "20");

  const RecorderHandle recorder = openRecorder();
  for (int tick = 0; tick < 5; ++tick) EXPECT_EQ(play(recorder.get(), tick), 0);
  sink.isFull = true;
  EXPECT_EQ(play(recorder.get(), 5), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("game.rply: the write function returned 28"));
  EXPECT_EQ(replay_recorder_finish(recorder.get()), -1);
  folder.write("cut.rply", sink.bytes);
  EXPECT_THAT(run("replay check cut.rply").err, HasSubstr("cut off after 5 ticks"));
}

class CReading : public CTest {};

TEST_F(CReading, GivesEachFormatsCommandsAsTheToolsDo) {
  const auto sample = [](const std::string& name) {
    return sourcePath("tests/compatibility/files/" + name);
  };
  for (const std::string& file :
       {sample("demo.lmp"), sample("movie.fm2"), sample("colony.jsonl"), sample("colony.rply"),
        sourcePath("tests/fuzz/inputs/bk2/seed-archive"),
        sourcePath("tests/fuzz/inputs/w3g/seed-whole-file"),
        sourcePath("tests/fuzz/inputs/0ad/seed-match")}) {
    SCOPED_TRACE(file);
    const ReaderHandle reader = openReader(file);
    ASSERT_NE(reader, nullptr) << replay_last_error();
    const std::string summary = must("replay inspect --json \"" + file + "\"");
    const std::string text = must("replay convert -o - --format jsonl \"" + file + "\"");
    EXPECT_EQ(std::to_string(replay_reader_tick_count(reader.get())), jsonAt(summary, "ticks"));
    int commands = 0;
    for (const replay_tick* tick = nullptr; replay_reader_next(reader.get(), &tick) == 1;) {
      for (std::size_t index = 0; index < tick->command_count; ++index, ++commands) {
        EXPECT_THAT(text, HasSubstr(replay_reader_command_json(reader.get(), index)));
      }
      EXPECT_EQ(replay_reader_command_json(reader.get(), tick->command_count), nullptr);
    }
    EXPECT_EQ(std::to_string(commands), jsonAt(summary, "commands"));
    EXPECT_EQ(replay_reader_is_complete(reader.get()), 1);
  }
}

TEST_F(CReading, TakesTheFormatAndSchemaThatAFileDoesNotGive) {
  const std::string demo = sourcePath("tests/compatibility/files/demo.lmp");
  const std::string table = must("replay convert -o - --format csv \"" + demo + "\"");
  const std::string file = folder.write("moves.txt", table);
  replay_reader_options csv{REPLAY_ABI_VERSION, "csv"};
  EXPECT_EQ(replay_reader_open_with(file.c_str(), &csv), nullptr);
  EXPECT_THAT(replay_last_error(), HasSubstr("give the reader's command_schema"));
  const ReaderHandle original = openReader(demo);
  csv.command_schema = replay_reader_header(original.get())->info.command_schema;
  const ReaderHandle reader{replay_reader_open_with(file.c_str(), &csv), replay_reader_close};
  ASSERT_NE(reader, nullptr) << replay_last_error();
  EXPECT_EQ(replay_reader_tick_count(reader.get()), replay_reader_tick_count(original.get()));
  replay_bytes save{};
  EXPECT_EQ(replay_reader_seek(reader.get(), 2, &save), -1);
  EXPECT_THAT(replay_last_error(), HasSubstr("only a .rply file can seek"));
}

}  // namespace
}  // namespace replay::test
