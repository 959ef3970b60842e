#include <gtest/gtest.h>

#include <random>

#include "container/chunk_decoder.h"
#include "container/chunk_encoder.h"
#include "replay/error.h"

namespace replay::test {
namespace {

constexpr std::uint32_t ticks = 2000;

/// A held button, a counter that creeps up, noise, and a value that changes once.
std::vector<Buffer> heldInput() {
  std::minstd_rand random(5);
  std::vector<Buffer> rows;
  Buffer row(4);
  for (std::uint32_t tick = 0; tick < ticks; ++tick) {
    if (random() % 20 == 0) row[0] = random() % 4;
    if (random() % 20 == 0) ++row[1];
    row[2] = random();
    row[3] = tick < 1500 ? 7 : 9;
    rows.push_back(row);
  }
  return rows;
}

Buffer chunkOf(const std::vector<Buffer>& rows, Compression compression) {
  ChunkEncoder encoder(Schema(), compression);
  for (std::uint32_t tick = 0; tick < ticks; ++tick) {
    const Command command{0, rows[tick]};
    encoder.add(tick, {&command, 1});
  }
  return toBuffer(encoder.finish({}, ticks).body);
}

TEST(ColumnRuns, ShortenHeldValuesAndDecodeToTheSameRows) {
  const std::vector<Buffer> rows = heldInput();
  const Buffer chunk = chunkOf(rows, Compression::Max);
  EXPECT_LT(chunk.size() + 2 * ticks, chunkOf(rows, Compression::Fast).size());
  ChunkDecoder decoder;
  decoder.load(chunk);
  for (std::uint32_t tick = 0; tick < ticks; ++tick) {
    ASSERT_EQ(toBuffer(decoder.commandsAt(tick)[0].payload), rows[tick]);
  }
}

TEST(ColumnRuns, ThatDoNotFillTheirTableExactlyAreRefused) {
  for (const int change : {-1, 1}) {
    Buffer chunk = chunkOf(heldInput(), Compression::Max);
    chunk.back() += change;  // The length of the last column's last run.
    try {
      ChunkDecoder().load(chunk);
      ADD_FAILURE() << "it was read";
    } catch (const Error& error) {
      EXPECT_NE(std::string_view(error.what()).find("runs"), std::string_view::npos);
    }
  }
}

}  // namespace
}  // namespace replay::test
