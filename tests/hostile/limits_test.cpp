// Small files that claim huge sizes. The program runs with limits on time and memory that it would
// exceed if it believed them.

#include <gmock/gmock.h>

#include "container/messages.h"
#include "core/endian.h"
#include "core/limits.h"
#include "core/type_table.h"
#include "limits_fixture.h"
#include "os/memory_io.h"
#include "support/errors.h"

namespace replay::test {
namespace {

using ::testing::HasSubstr;

/// One tick with one command, which is stored as it is.
Buffer chunkWith(Bytes payload) {
  Buffer body = chunkOf({1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, payload.size()});
  body.insert(body.end(), payload.begin(), payload.end());
  return body;
}

Schema structWith(ValueType type) {
  return TypeTable::makeSchema({{.name = "Holder", .pointers = 1, .fields = {{"held", type}}}}, {});
}

Bytes bytesOf(const Numbers& words) {
  return {reinterpret_cast<const std::uint8_t*>(words.data()), words.size() * sizeof words[0]};
}

constexpr std::uint64_t structOfOnePointer = std::uint64_t{1} << 48;

TEST_F(Limits, ABlockIsNotAllocatedBecauseItsFrameClaimsIt) {
  writeFrame(Frame::required, limits::blockBytes + 1, {});
  EXPECT_THAT(refusal(), HasSubstr("limit of 256 MiB for a block"));
  writeFrame(Frame::required, limits::blockBytes, {});
  EXPECT_THAT(refusal(), HasSubstr("cut off"));
}

TEST_F(Limits, ABlockDoesNotExpandPastItsLimit) {
  // A zstd frame that states a content size of 64 GiB.
  const Buffer bomb = {0x28, 0xb5, 0x2f, 0xfd, 0xc0, 0x58, 0, 0, 0, 0, 0x10, 0, 0, 0, 1, 0, 0};
  writeFrame(Frame::required | Frame::compressed, bomb.size(), bomb);
  EXPECT_THAT(refusal(), HasSubstr("expands past the limit of 256 MiB"));
}

TEST_F(Limits, AChunksCountsAreCheckedBeforeTheyAreUsed) {
  // Codec, first tick, ticks, busy ticks, streams; a table's row size and streams; source, rows.
  const std::pair<Numbers, const char*> claims[] = {
      {{1, 0, limits::ticksPerChunk + 1, 0, 0}, "2^20 ticks in a chunk"},
      {{1, 0, 1, 1, 1, 8, 1, limits::sources, 1}, "65536 sources"},
      {{1, 0, 1, 1, 1, 8, 1, 0, limits::commandsPerChunk + 1}, "2^22 commands in a chunk"},
      {{1, 0, 1, 1, 1, 0, 1, 0, 1, 0, 1, limits::payloadBytes + 1}, "16 MiB for a payload"},
  };
  for (const auto& [numbers, limit] : claims) {
    writeChunks({chunkOf(numbers)});
    EXPECT_THAT(refusal(), HasSubstr(std::string("limit of ") + limit));
  }
}

TEST_F(Limits, ColumnsOfZerosDoNotExpandWithoutEnd) {
  constexpr std::uint64_t rowSize = 256;
  Numbers numbers = {1, 0, 2, 2, 1, rowSize, 1, 0, limits::commandsPerChunk};
  numbers.resize(numbers.size() + rowSize);
  numbers.insert(numbers.end(), {0, 0, limits::commandsPerTick, limits::commandsPerTick});
  writeChunks({chunkOf(numbers)});
  EXPECT_THAT(refusal(), HasSubstr("limit of 512 MiB"));
}

TEST_F(Limits, RowsThatAreAllAlikeAreHeldOnce) {
  constexpr std::uint64_t rowSize = 256;
  constexpr std::uint64_t rows = 1 << 20;
  Numbers numbers = {1, 0, 1, 1, 1, rowSize, 1, 0, rows};
  numbers.resize(numbers.size() + rowSize);
  numbers.insert(numbers.end(), {0, rows});
  writeChunks({chunkOf(numbers)});
  EXPECT_EQ(jsonAt(capped("replay inspect a.rply --json --max-expansion 8192").out, "commands"),
            std::to_string(rows));
}

TEST_F(Limits, TheKindOfALargeJsonCommandIsFoundWithoutHoldingItsValues) {
  std::string payload = R"({"path":[{"type":"inner"})";
  for (int count = 0; count < 2'000'000; ++count) payload += ",0";
  writeChunks({chunkWith(asBytes(payload + R"(],"type":"walk"})"))}, Schema::json());
  EXPECT_EQ(jsonAt(capped("replay inspect a.rply --json").out, "kinds/walk"), "1");
}

TEST_F(Limits, ListsAreCountedBeforeTheyAreDecoded) {
  writeBlocks([&](BlockWriter& blocks) {
    writeHeader(blocks, {});
    blocks.add(BlockType::Commands, chunkOf({1, 0, 1, 0, 0}));
    addMessage<format::Notes>(blocks, BlockType::Notes,
                              [](auto notes) { notes.initMarkers(limits::recordsPerBlock + 1); });
  });
  EXPECT_THAT(refusal(), HasSubstr("limit of 1048576 markers"));
}

TEST_F(Limits, ManyHashChannelsAreWrittenAndComparedInLinearTime) {
  std::vector<std::string> channels(120'000);
  std::vector<Hash> hashes;
  for (std::string& channel : channels) {
    channel = "unit " + std::to_string(hashes.size());
    hashes.push_back({channel, asBytes("h")});
  }
  // Together, two ticks have more channels than a group can hold.
  Writer writer(folder / "a.rply", {});
  for (Tick tick; tick < Tick{4}; ++tick) {
    writer.write(
        {.tick = tick, .hashes = std::span(hashes).subspan(tick.value % 2 * 60'000, 60'000)});
  }
  writer.finish({});
  EXPECT_EQ(capped("replay convert a.rply -o b.rply && replay diff a.rply b.rply").status, 0);
}

TEST_F(Limits, AWriterRefusesATickThatNoReaderWouldTake) {
  Buffer file;
  Writer writer(std::make_unique<MemoryOutput>(file), {.sources = {"p1"}});
  const Buffer payload(256);
  const std::vector<Command> commands(limits::blockBytes / payload.size() + 1, {0, payload});
  EXPECT_THAT(messageOf([&] { writer.write({.commands = commands}); }),
              HasSubstr("limit of 256 MiB"));
}

TEST_F(Limits, ASchemaIsRefusedWhenReadAndWhenWritten) {
  const std::string name(limits::schemaBytes, 'a');
  writeBlocks([&](BlockWriter& blocks) {
    addMessage<format::Header>(blocks, BlockType::Header, [&](format::Header::Builder header) {
      header.initCommandSchema().setEncoding(format::Schema::Encoding::CAPNP);
      header.getCommandSchema().initStructs(1)[0].setName(toText(name));
    });
  });
  EXPECT_THAT(refusal(), HasSubstr("limit of 4 MiB"));
  EXPECT_THAT(messageOf([&] { writeChunks({}, TypeTable::makeSchema({{.name = name}}, {})); }),
              HasSubstr("limit of 4 MiB"));
}

TEST_F(Limits, AValueThatHoldsItselfIsTooDeep) {
  const std::uint64_t oneWordBack = 0xfffffffc;
  writeChunks({chunkWith(bytesOf({structOfOnePointer, structOfOnePointer | oneWordBack}))},
              structWith({TypeKind::Struct}));
  EXPECT_THAT(refusal(), HasSubstr("nested more than 64 deep"));
}

TEST_F(Limits, AListOfNothingsDoesNotExpandWithoutEnd) {
  const std::uint64_t longestListOfVoid = std::uint64_t{0x1fffffff} << 35 | 1;
  writeChunks({chunkWith(bytesOf({structOfOnePointer, longestListOfVoid}))},
              structWith({TypeKind::Void, 1}));
  EXPECT_THAT(refusal(), HasSubstr("expands to over 1024 times its size"));
}

TEST_F(Limits, TextCannotClaimTicksOrDepthWithoutEnd) {
  EXPECT_THAT(refusalOfText(R"({"replay":{"model":"colony","ticks":1073741825}})"),
              HasSubstr("1073741824"));
  const std::string header = R"({"replay":{"model":"game","commandSchema":"json"}})"
                             "\n";
  EXPECT_THAT(refusalOfText(header + R"({"tick":1073741824,"marker":"far"})"),
              HasSubstr("limit of 2^30 ticks"));
  EXPECT_THAT(refusalOfText(header + R"({"tick":0,"source":"p1","command":)" +
                            std::string(100'000, '[') + std::string(100'000, ']') + "}"),
              HasSubstr("limit of 136 levels"));
}

TEST_F(Limits, AnEndlessLineEnds) {
  EXPECT_THAT(refusal(R"({ echo '{"replay":{"model":"colony"}}'; cat /dev/zero; } |)"
                      "replay convert - -o out.rply",
                      3 * 384 + 64),  // A buffer that doubles holds three times its size at once.
              HasSubstr("limit of 384 MiB"));
  EXPECT_THAT(refusal(R"({ printf 'version 3\nromFilename '; tr '\0' a </dev/zero; } |)"
                      "replay convert - --input-format fm2 -o out.rply"),
              HasSubstr("limit of 16 MiB"));
}

}  // namespace
}  // namespace replay::test
