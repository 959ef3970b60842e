#pragma once

// Writes hostile files, and runs the program on them with limits on time and memory.

#include <gmock/gmock.h>

#include "container/envelope.h"
#include "container/varint.h"
#include "os/memory_io.h"
#include "support/shell.h"

namespace replay::test {

using Numbers = std::vector<std::uint64_t>;

/// A chunk whose every field is a varint, or a byte below 128.
inline Buffer chunkOf(const Numbers& numbers) {
  ScratchBytes body;
  for (const std::uint64_t number : numbers) appendVarint(body, number);
  return toBuffer(body.bytes());
}

class Limits : public ::testing::Test {
 protected:
  /// Writes a.rply: a sound header, and then these chunks.
  void writeChunks(const std::vector<Buffer>& chunks, const Schema& schema = {}) {
    writeBlocks([&](BlockWriter& blocks) {
      writeHeader(blocks, {.model = {.name = "game", .commandSchema = schema}, .sources = {"p1"}});
      for (const Buffer& chunk : chunks) blocks.add(BlockType::Commands, chunk);
    });
  }

  void writeBlocks(const std::function<void(BlockWriter&)>& add) {
    Buffer file;
    BlockWriter blocks(std::make_unique<MemoryOutput>(file), Compression::Fast);
    add(blocks);
    blocks.commit();
    folder.write("a.rply", asText(file));
  }

  /// Writes a.rply with one block, whose frame may lie about its body.
  void writeFrame(std::uint16_t flags, std::uint32_t length, Bytes body) {
    Buffer file = toBuffer(currentPreamble());
    file.resize(preambleBytes + Frame::bytes);
    Frame{BlockType::Header, flags, length, 0, checksumOf(body)}.store(
        &file[preambleBytes], checksumOf(currentPreamble()));
    folder.write("a.rply", std::string(asText(file)).append(asText(body)));
  }

  /// Runs `command` with ten seconds of processor time and `mebibytes` of memory.
  Ran capped(const std::string& command, int mebibytes = 128) {
#ifdef __SANITIZE_ADDRESS__
    // The sanitizer reserves terabytes, so only single allocations can be capped.
    const std::string cap =
        "export ASAN_OPTIONS=max_allocation_size_mb=" + std::to_string(mebibytes);
#else
    const std::string cap = "ulimit -d " + std::to_string(mebibytes * 1024);
#endif
    return shell(folder, "set +o pipefail; ulimit -t 10; " + cap + "\n" + command);
  }

  /// Runs `command` with those limits, expects it to fail, and returns its message.
  std::string refusal(const std::string& command = "replay convert a.rply -o out.jsonl",
                      int mebibytes = 128) {
    const Ran ran = capped(command, mebibytes);
    EXPECT_EQ(ran.status, 2) << ran.err;
    EXPECT_THAT(folder.files(), ::testing::Each(::testing::Not(::testing::HasSubstr("out"))));
    return ran.err;
  }

  std::string refusalOfText(const std::string& text) {
    folder.write("a.jsonl", text);
    return refusal("replay convert a.jsonl -o out.rply");
  }

  TempFolder folder;
};

}  // namespace replay::test
