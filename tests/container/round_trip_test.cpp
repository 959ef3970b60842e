#include <gmock/gmock.h>

#include "container/block_writer.h"
#include "container/journal.h"
#include "fixtures/random_replay.h"
#include "os/memory_io.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

/// Gives a few bytes at a time, and cannot seek.
class Pipe final : public Input {
 public:
  explicit Pipe(Bytes bytes) : input_(bytes) {}
  [[nodiscard]] const std::string& name() const override { return input_.name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    return input_.read(buffer.first(std::min<std::size_t>(buffer.size(), 7)));
  }

 private:
  MemoryInput input_;
};

/// Counts the bytes that are read.
class Metered final : public Input {
 public:
  Metered(Bytes bytes, std::size_t& total) : input_(bytes), total_(total) {}
  [[nodiscard]] const std::string& name() const override { return input_.name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    const std::size_t count = input_.read(buffer);
    total_ += count;
    return count;
  }
  [[nodiscard]] std::optional<std::uint64_t> size() override { return input_.size(); }
  void seek(std::uint64_t offset) override { input_.seek(offset); }

 private:
  MemoryInput input_;
  std::size_t& total_;
};

Buffer journalOf(const WholeReplay& replay) {
  Buffer file;
  Journal journal(std::make_unique<MemoryOutput>(file), replay.header);
  for (TickBuffer tick : replay.ticks) {
    journal.begin(tick.record());
    journal.end(tick, false);
  }
  journal.finish(replay.ending);
  return file;
}

void expectSeeksToEqualReading(WholeReplay replay, Bytes file, int seeks) {
  Reader reader = readerOf(file);
  ASSERT_EQ(reader.tickCount(), replay.ticks.size());
  Random random(3);
  for (int round = 0; round < seeks; ++round) {
    const std::size_t index = random() % replay.ticks.size();
    const Tick tick = replay.ticks[index].tick;
    std::vector<std::string> sources = replay.header.sources;
    std::optional<Tick> keyframe;
    for (const TickBuffer& earlier : std::span(replay.ticks).first(index + 1)) {
      sources.insert(sources.end(), earlier.joined.begin(), earlier.joined.end());
      if (earlier.keyframe) keyframe = earlier.tick;
    }
    reader.seek(tick);
    ASSERT_EQ(reader.keyframeAtOrBefore(tick), keyframe);
    ASSERT_EQ(describe(*reader.next()), describe(replay.ticks[index].record()));
    ASSERT_THAT(reader.sources(), ::testing::ElementsAreArray(sources));
  }
}

TEST(Container, ReadsBackWhatWasWrittenFromAFileAPipeOrAJournal) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const WholeReplay replay = randomReplay(seed, static_cast<int>(seed * 3));
    const Buffer file = replay.toRply();
    ASSERT_EQ(WholeReplay::fromRply(file), replay);
    ASSERT_EQ(WholeReplay::fromRply(replay.toRply(Compression::Max)), replay);
    const Buffer archived = replay.toRply(Compression::Archive);
    ASSERT_EQ(WholeReplay::fromRply(archived), replay);
    ASSERT_LE(archived.size(), replay.toRply(Compression::Max).size());
    ASSERT_EQ(WholeReplay::fromRply(journalOf(replay)).toRply(), file);
    Reader piped(std::make_unique<Pipe>(file));
    ASSERT_EQ(WholeReplay::read(piped), replay);
  }
}

TEST(Container, HoldsChunksOfManyStreamsAndRows) {
  WholeReplay replay;
  Random random(4);
  for (int source = 0; source < 300; ++source)
    replay.header.sources.push_back(std::to_string(source));
  for (std::uint8_t step = 0; step < 200; ++step) {
    TickBuffer& tick = replay.addTick();
    for (int count = 0; count < 100; ++count) {
      const auto rising = static_cast<std::uint8_t>(step * 100 + count);
      tick.addCommand(0,
                      Buffer{9, rising, 0, static_cast<std::uint8_t>(random()), 1, 2, 3, 4, step});
      const SourceId source = random() % 300;
      tick.addCommand(source, randomBytes(random, 255, 258));
    }
  }
  EXPECT_TRUE(WholeReplay::fromRply(replay.toRply()) == replay);
}

TEST(Container, SeekingEqualsReadingStraightThrough) {
  const WholeReplay replay = randomReplay(5, 7000);
  expectSeeksToEqualReading(replay, replay.toRply(), 100);
  expectSeeksToEqualReading(replay, journalOf(replay), 100);
}

TEST(Container, ASeekReadsASmallPartOfALongFile) {
  const WholeReplay replay = randomReplay(3, 60'000);
  const Buffer file = replay.toRply();
  std::size_t bytesRead = 0;
  Reader reader(std::make_unique<Metered>(file, bytesRead));
  reader.seek(replay.header.firstTick + 31'234);
  ASSERT_NE(reader.next(), nullptr);
  EXPECT_LT(bytesRead, file.size() / 20);
}

TEST(Container, SkippedTicksAreEmptyOnes) {
  WholeReplay replay;
  for (int tick = 0; tick < 40'000; ++tick) replay.addTick();
  Buffer file;
  Writer writer(std::make_unique<MemoryOutput>(file), replay.header);
  writer.write({.tick = {39'999}});
  writer.finish({});
  EXPECT_EQ(file, replay.toRply());
}

TEST(Container, RefusesRecordsThatDoNotFit) {
  const auto fault = [](const TickRecord& record) {
    Buffer file;
    Writer writer(std::make_unique<MemoryOutput>(file),
                  {.model = {.commandSchema = everythingSchema()}, .sources = {"p1"}});
    writer.write({.tick = {4}});
    return messageOf([&] { writer.write(record); });
  };
  const Buffer odd = {1, 2, 3};
  const Command misfit{0, odd};
  const Command stranger{1, odd};
  const Rejection rejection{0, "no"};
  EXPECT_THAT(fault({.tick = {4}}), HasSubstr("tick 4"));
  EXPECT_THAT(fault({.tick = {5}, .commands = {&misfit, 1}}), HasSubstr("tick 5"));
  EXPECT_THAT(fault({.tick = {5}, .commands = {&stranger, 1}}), HasSubstr("has not joined"));
  EXPECT_THAT(fault({.tick = {5}, .rejections = {&rejection, 1}}), HasSubstr("names no command"));
}

TEST(Container, RefusesASeekOutsideTheReplay) {
  const Buffer file = randomReplay(3, 0).toRply();
  Reader reader = readerOf(file);
  EXPECT_EQ(errorOf([&] { reader.seek(reader.header().firstTick + 1); }).code(),
            ErrorCode::OutOfRange);
}

}  // namespace
}  // namespace replay::test
