#include "container/archive_codec.h"

#include <gmock/gmock.h>

#include <random>

#include "core/error_from.h"
#include "support/whole_replay.h"

namespace replay::test {
namespace {

using testing::HasSubstr;

Buffer unarchived(Bytes chunk) {
  ByteCursor in(chunk.subspan(1));
  return unarchiveChunk(in);
}

std::string refusalOf(Bytes chunk) {
  const auto error = errorFrom([&] { unarchived(chunk); });
  return error ? error->what() : "it was read";
}

TEST(ArchiveCodec, GivesBackAnyBytesInAnySegments) {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    std::vector<chunk::Segment> segments(random() % 4);
    Buffer body;
    for (chunk::Segment& segment : segments) {
      segment = {1 + random() % (round % 10 == 0 ? 256 : 5), 1 + random() % 60};
      const unsigned values = 1 + random() % 256;
      const unsigned steadiness = 1 + random() % 20;
      for (std::size_t count = segment.columns * segment.rows; count > 0; --count)
        body.push_back(body.empty() || random() % steadiness == 0 ? random() % values
                                                                  : body.back());
    }
    ASSERT_EQ(unarchived(archiveChunk(body, segments).value()), body) << "round " << round;
  }
}

TEST(ArchiveCodec, RefusesAChunkThatIsCutOrPaddedOrClaimsTooMuch) {
  const Buffer body = toBuffer(asBytes("some bytes of a chunk, and some more bytes of it"));
  Buffer chunk = archiveChunk(body, {{{1, body.size()}}}).value();
  EXPECT_THAT(refusalOf(Bytes(chunk).first(chunk.size() - 1)), HasSubstr("ends early"));
  chunk.push_back(0);
  EXPECT_THAT(refusalOf(chunk), HasSubstr("left over"));
  EXPECT_THAT(refusalOf(Buffer{4, 1, 1, 0xff, 0xff, 0x7f, 0, 0, 0, 0}), HasSubstr("256 times"));
  EXPECT_THAT(refusalOf(Buffer{4, 1, 0, 1, 0, 0, 0, 0}), HasSubstr("no columns"));
}

TEST(ArchiveCodec, IsNotUsedForWhatItsReaderWouldRefuse) {
  const Buffer zeros(100'000);
  EXPECT_EQ(archiveChunk(zeros, {{{1, zeros.size()}}}), std::nullopt);
}

/// A stick that is moved smoothly, and a button that is held for a while.
WholeReplay steering(bool asJson) {
  WholeReplay replay{
      {.model = {.name = "game", .commandSchema = asJson ? Schema::json() : Schema()},
       .sources = {"p1"}}};
  std::mt19937 random(2);
  int turn = 0;
  bool fires = false;
  for (int tick = 0; tick < 20'000; ++tick) {
    turn = turn * 7 / 8 + static_cast<int>(random() % 5) - 2;
    fires = fires != (random() % 30 == 0);
    const std::string payload =
        asJson ? "{\"turn\":" + std::to_string(turn) + (fires ? ",\"fire\":true}" : "}")
               : std::string{static_cast<char>(turn), static_cast<char>(fires)};
    replay.addTick().addCommand(0, asBytes(payload));
  }
  return replay;
}

TEST(ArchiveCodec, MakesSmallerFilesThanMaxOfRawAndJsonCommands) {
  for (const bool asJson : {false, true}) {
    const WholeReplay replay = steering(asJson);
    const Buffer file = replay.toRply(Compression::Archive);
    EXPECT_LT(file.size(), replay.toRply(Compression::Max).size() * 95 / 100);
    EXPECT_TRUE(WholeReplay::fromRply(file) == replay);
  }
}

TEST(ArchiveCodec, MakesNoShortReplayLargerThanMax) {
  std::mt19937 random(3);
  for (int round = 0; round < 300; ++round) {
    WholeReplay replay{{.model = {.name = "game"}, .sources = {"p1"}}};
    for (unsigned left = 1 + random() % 40; left > 0; --left) {
      const std::string payload(1 + round % 3, static_cast<char>(random() % 4));
      replay.addTick().addCommand(0, asBytes(payload));
    }
    ASSERT_LE(replay.toRply(Compression::Archive).size(), replay.toRply(Compression::Max).size());
  }
}

}  // namespace
}  // namespace replay::test
