// Small files that stand for a great deal, and honest files that are as small.

#include <gmock/gmock.h>

#include "container/entry_list.h"
#include "container/keyframe_codec.h"
#include "core/json_writer.h"
#include "limits_fixture.h"
#include "replay/reader.h"
#include "replay/recorder.h"
#include "support/errors.h"
#include "verify/integrity.h"

namespace replay::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::size_t mebibyte = limits::mebibyte;

auto refusesWork(const std::string& file, const std::string& part) {
  return AllOf(HasSubstr(file), HasSubstr(part + " would take more time or memory"),
               HasSubstr("raise --max-expansion"), Not(HasSubstr("damaged")));
}

/// A history entry that puts one byte before a view of that size.
Buffer shiftOf(std::size_t size) { return chunkOf({1, size, 3, 1, '0', 0}); }

Buffer wholeEntryOf(std::string_view view) { return toBuffer(asBytes('\0' + std::string(view))); }

class WorkLimit : public Limits {
 protected:
  /// Writes a.rply with no padding. `addGroup` adds the blocks of the group of that number.
  void writeGroups(int count, const std::function<void(BlockWriter&, int)>& addGroup,
                   const Schema& stateSchema = {}) {
    writeBlocks([&](BlockWriter& blocks) {
      writeHeader(blocks, {.model = {.name = "g", .stateSchema = stateSchema}, .sources = {"p1"}});
      for (int group = 0; group < count; ++group) addGroup(blocks, group);
    });
  }

  static void addEmptyTicks(BlockWriter& blocks, std::uint64_t first, std::uint64_t count = 1) {
    blocks.add(BlockType::Commands, chunkOf({1, first, count, 0, 0}));
  }

  void writeKeyframes(int count, const Buffer& state, const Schema& schema = {}) {
    KeyframeEncoder encoder(Compression::Fast);
    const auto addGroup = [&](BlockWriter& blocks, int tick) {
      addEmptyTicks(blocks, tick);
      blocks.addBorrowed(encoder.encode({tick}, {state}));
      if (tick + 1 == count) blocks.add(BlockType::End, EndBody{count}.store());
    };
    writeGroups(count, addGroup, schema);
  }

  /// The first tick has `view`, and each other has `entry`.
  void writeHistory(std::string_view view, Bytes entry, std::size_t ticks, const Schema& schema) {
    Buffer entries = wholeEntryOf(view);
    std::vector<std::uint32_t> lengths(ticks, entry.size() + 1);
    lengths.front() = entries.size() + 1;
    for (std::size_t tick = 1; tick < ticks; ++tick)
      entries.insert(entries.end(), entry.begin(), entry.end());
    Buffer body;
    encodeEntries(body, {}, lengths, entries);
    const auto addGroup = [&](BlockWriter& blocks, int /*group*/) {
      addEmptyTicks(blocks, 0, ticks);
      blocks.addStored(storedBlockOf(BlockType::History, body, compressor));
    };
    writeGroups(1, addGroup, schema);
  }

  /// Reads all of a.rply with the default limit, as a file and as a pipe. Returns its padding.
  std::uint64_t paddingOfSoundFile() {
    Reader reader(folder / "a.rply");
    checkIntegrity(reader);
    EXPECT_EQ(shell(folder, "cat a.rply | replay check -").status, 0);
    return reader.bytesByContent()["padding"];
  }

  Compressor compressor{Compression::Fast};
};

TEST_F(WorkLimit, CountsEmptyTicks) {
  writeGroups(40, [](BlockWriter& blocks, int group) {
    addEmptyTicks(blocks, group * limits::ticksPerChunk, limits::ticksPerChunk);
  });
  EXPECT_THAT(refusal("replay convert a.rply -o out.rply"),
              refusesWork("a.rply", "its ticks and commands"));
}

TEST_F(WorkLimit, RefusesAGapInATextBeforeItsTicksAreRead) {
  const std::string start = R"({"replay":{"model":"g","commandSchema":"json")";
  EXPECT_THAT(refusalOfText(start + R"(,"ticks":1000000000}})"),
              refusesWork("a.jsonl", "its empty ticks"));
  EXPECT_THAT(refusalOfText(start + "}}\n" + R"({"tick":1000000000,"marker":"far"})"),
              refusesWork("a.jsonl: line 2", "its empty ticks"));
  EXPECT_THAT(refusal("cat a.jsonl | replay inspect -"), HasSubstr("its empty ticks"));

  folder.write("move.capnp", "@0xd1c2b3a495867768; struct Move { x @0 :UInt8; }");
  folder.write("a.csv", "tick,source,x\n1000000000,p1,1\n");
  EXPECT_THAT(refusal("replay inspect a.csv --schema move.capnp:Move"),
              refusesWork("a.csv", "its empty ticks"));
}

TEST_F(WorkLimit, CountsCommandsThatTakeNoRoom) {
  writeGroups(100, [](BlockWriter& blocks, int group) {
    constexpr std::uint64_t rows = 1 << 18;
    Numbers numbers = {1, static_cast<std::uint64_t>(group), 1, 1, 1, 256, 1, 0, rows};
    numbers.resize(numbers.size() + 256);
    numbers.insert(numbers.end(), {0, rows});
    blocks.add(BlockType::Commands, chunkOf(numbers));
  });
  EXPECT_THAT(refusal("replay inspect a.rply"), refusesWork("a.rply", "its ticks and commands"));
}

TEST_F(WorkLimit, CountsBlocksThatAreOnlySkipped) {
  const StoredBlock zeros = storedBlockOf(BlockType{300}, Buffer(32 * mebibyte), compressor);
  writeGroups(20, [&](BlockWriter& blocks, int /*group*/) { blocks.addStored(zeros); });
  EXPECT_THAT(refusal("replay inspect a.rply"), refusesWork("a.rply", "its compressed blocks"));
}

TEST_F(WorkLimit, HoldsForEveryWayToReadAndIsRaisedByOneOption) {
  writeKeyframes(48, Buffer(8 * mebibyte));
  for (const std::string command :
       {"replay inspect a.rply", "replay check a.rply", "cat a.rply | replay inspect -",
        "replay inspect a.rply --follow", "replay diff a.rply a.rply",
        "replay recover a.rply -o /dev/null --format rply --force",
        "replay convert a.rply -o - >/dev/null"}) {
    EXPECT_THAT(refusal(command, 256), refusesWork("", "its keyframes")) << command;
    EXPECT_EQ(shell(folder, command + " --max-expansion 100000").status, 0) << command;
  }
  const auto readAll = [&](std::uint32_t maxExpansion) {
    Reader reader(folder / "a.rply", maxExpansion);
    return checkIntegrity(reader);
  };
  EXPECT_EQ(errorOf([&] { readAll(defaultMaxExpansion); }).code(), ErrorCode::Limit);
  EXPECT_EQ(readAll(100'000), 48);

  mustRun(folder, "replay convert a.rply -o b.rply --max-expansion 100000 && mv b.rply a.rply");
  EXPECT_GT(paddingOfSoundFile(), 0);
}

TEST_F(WorkLimit, IsPassedToWorkersAndHoldsInTheReferee) {
  folder.write("a.jsonl", R"({"replay":{"model":"colony","ticks":9000}})");
  for (const std::string command : {"replay verify a.jsonl", "replay verify --untrusted a.jsonl"}) {
    const Ran ran = shell(folder, command + " --max-expansion 1 2>&1");
    EXPECT_THAT(ran.out, HasSubstr("its empty ticks would take more")) << command;
    EXPECT_NE(ran.status, 0);
  }
}

TEST_F(WorkLimit, CountsEachPassByItself) {
  writeKeyframes(16, Buffer(8 * mebibyte));
  Reader reader(folder / "a.rply");
  for (int pass = 0; pass < 4; ++pass) {
    reader.seek({15});
    ASSERT_NE(reader.next()->keyframe, nullptr);
  }
}

TEST_F(WorkLimit, CountsPatchesThatMoveALargeView) {
  writeHistory(std::string(4 * mebibyte, 0), shiftOf(4 * mebibyte), 100'000, {});
  EXPECT_THAT(refusal("replay check a.rply --max-expansion 256"),
              refusesWork("a.rply", "its history"));
  EXPECT_THAT(refusal("replay state a.rply --max-expansion 256"),
              refusesWork("a.rply", "its history"));
  // Only a tool that applies the patches pays for them.
  EXPECT_EQ(capped("replay inspect a.rply --max-expansion 256").status, 3);
}

TEST_F(WorkLimit, CountsAViewThatIsParsedInEveryTick) {
  writeHistory(R"({"x":1,"pad":")" + std::string(mebibyte / 4, 'a') + R"("})", {}, 100'000,
               Schema::json());
  EXPECT_THAT(refusal("replay state a.rply --field x --max-expansion 256"),
              refusesWork("a.rply", "its history"));
}

TEST_F(WorkLimit, LetsNoLongTextPayForEndlessPatches) {
  JsonWriter text;
  text.raw(R"({"replay":{"model":"g","commandSchema":"json","stateSchema":"raw"}})").endLine();
  for (int tick = 0; tick < 20'000; ++tick) {
    const Buffer entry = tick == 0 ? Buffer(16 * mebibyte + 1) : shiftOf(16 * mebibyte);
    text.beginObject().member("tick", tick).key("history").base64(entry).endObject().endLine();
  }
  folder.write("a.jsonl", text.text());
  EXPECT_THAT(refusal("replay convert a.jsonl -o out.rply", 512),
              refusesWork("a.jsonl", "its history"));
}

TEST_F(WorkLimit, ReadsTheTextOfALargeViewThatDoesNotChange) {
  JsonWriter text;
  text.raw(R"({"replay":{"model":"g","commandSchema":"json","stateSchema":"raw"}})").endLine();
  for (int tick = 0; tick < 20'000; ++tick) {
    const Buffer entry(tick == 0 ? 4 * mebibyte : 0);
    text.beginObject().member("tick", tick).key("history").base64(entry).endObject().endLine();
  }
  folder.write("a.jsonl", text.text());
  mustRun(folder, "replay convert a.jsonl -o out.rply");
  EXPECT_THAT(mustRun(folder, "replay check out.rply"), testing::HasSubstr("ok, 20000 ticks"));
}

TEST_F(WorkLimit, CountsTheTreeOfAState) {
  writeKeyframes(1, Buffer(20 * mebibyte, ' '), Schema::json());
  EXPECT_THAT(refusal("replay state a.rply"), refusesWork("a.rply", "a keyframe"));
}

TEST_F(WorkLimit, CountsWhatIsPrinted) {
  Writer writer(folder / "a.rply", {.sources = {std::string(100'000, 'p')}});
  writer.write({.commands = std::vector<Command>(100'000)});
  writer.finish({});
  for (const std::string command :
       {"convert a.rply -o - --format jsonl", "convert a.rply -o - --format csv",
        "inspect a.rply --commands"}) {
    EXPECT_THAT(refusal("replay " + command + " --max-expansion 64 >/dev/null"),
                refusesWork("a.rply", "printing the replay"))
        << command;
  }
}

TEST_F(WorkLimit, AStateIsPrintedWithNoTreeOfItsValues) {
  std::string state = R"({"tiles":[0)";
  for (int count = 0; count < 3'000'000; ++count) state += ",0";
  writeKeyframes(1, toBuffer(asBytes(state + R"(], "units":[ {"id":1} , {"id":[2]} ]})")),
                 Schema::json());
  EXPECT_THAT(capped("replay state a.rply | tail -n 3", 160).lines(),
              ::testing::ElementsAre("units:", R"(  {"id":1})", R"(  {"id":[2]})"));
}

/// Its state is large, and all zeros but for one byte.
class StillGame final : public Model {
 public:
  [[nodiscard]] ModelInfo info() const override { return {.name = "still"}; }
  void start(std::uint64_t /*seed*/, std::string_view /*config*/) override {}
  void step(const StepInput& /*input*/, StepOutput& /*output*/) override { ++steps_; }
  std::uint64_t hash() override { return steps_ / 300; }
  std::optional<Buffer> save() override {
    Buffer state(16 * mebibyte);
    state.front() = static_cast<std::uint8_t>(hash());
    return state;
  }

 private:
  std::uint64_t steps_ = 0;
};

TEST_F(WorkLimit, ARecorderPadsAGameWhoseKeyframesTakeNoRoom) {
  StillGame game;
  Recorder recorder(folder / "a.rply", {.model = game.info()},
                    {.keyframeInterval = 10, .waitsForKeyframes = true});
  for (int tick = 0; tick < 300; ++tick) recorder.step(game);
  Reader journal(recorder.reopen());
  EXPECT_EQ(checkIntegrity(journal), 300);
  recorder.finish(game);
  // That is 1 byte for each 4 KiB of the 30 keyframes, at most.
  EXPECT_THAT(paddingOfSoundFile(), AllOf(::testing::Gt(0), ::testing::Lt(30 * 4096)));
}

TEST_F(WorkLimit, AWriterPadsCommandsHistoryAndAStartStateThatTakeNoRoom) {
  const Buffer payload(256);
  const std::vector<Command> commands(10'000, {0, payload});
  Writer repeating(folder / "a.rply", {.sources = {"p1"}});
  for (Tick tick; tick < Tick{120}; ++tick) repeating.write({.tick = tick, .commands = commands});
  repeating.finish({});
  EXPECT_GT(paddingOfSoundFile(), 0);

  Writer unchanging(folder / "a.rply", {}, {.overwrite = true});
  unchanging.write({.history = Buffer(4 * mebibyte)});
  for (Tick tick{1}; tick < Tick{10'000}; ++tick)
    unchanging.write({.tick = tick, .history = Bytes()});
  unchanging.finish({});
  EXPECT_GT(paddingOfSoundFile(), 0);

  const Header header{.model = {.stateSchema = Schema::json()},
                      .startState = Buffer(20 * mebibyte, ' ')};
  Writer(folder / "a.rply", header, {.overwrite = true}).finish({});
  EXPECT_TRUE(Reader(folder / "a.rply").header() == header);
}

TEST_F(WorkLimit, AnOrdinaryGameIsFarWithinItAndGetsNoPadding) {
  mustRun(folder, "replay record -o a.rply --ticks 600 --ai 2 --history");
  EXPECT_EQ(paddingOfSoundFile(), 0);
  mustRun(folder, "replay check a.rply --max-expansion 256");
}

}  // namespace
}  // namespace replay::test
