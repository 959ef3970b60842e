#pragma once

#include <vector>

#include "container/template_decoder.h"
#include "container/varint.h"
#include "replay/records.h"

namespace replay {

/// Decodes a chunk of any codec. load() checks everything, so the other functions cannot fail.
class ChunkDecoder {
 public:
  /// Throws Error (Corrupt, Limit or Unsupported). `body` is not needed after the call.
  void load(Bytes body);

  [[nodiscard]] Tick firstTick() const { return firstTick_; }
  [[nodiscard]] std::uint32_t ticks() const { return ticks_; }
  /// The highest source id in any command, plus one.
  [[nodiscard]] std::size_t sourcesUsed() const { return sourcesUsed_; }

  /// `tick` counts from firstTick(). The commands are valid until the next load().
  [[nodiscard]] std::span<const Command> commandsAt(std::uint32_t tick) const {
    return {commands_.data() + firstCommand_[tick], commands_.data() + firstCommand_[tick + 1]};
  }
  [[nodiscard]] std::span<const Command> commands() const {
    return {commands_.data(), commandCount_};
  }

 private:
  struct Table {
    std::size_t rowSize = 0;
    std::size_t rows = 0;
    std::size_t firstStream = 0;
    std::size_t streams = 0;
    Bytes modes;
    bool varies = false;

    /// If all rows are equal, only one is decoded and they share it. Otherwise a tiny file could
    /// claim a lot of memory.
    [[nodiscard]] std::size_t rowsToDecode() const { return varies ? rows : 1; }
  };
  struct Stream {
    const std::uint8_t* next = nullptr;
    const std::uint32_t* nextLength = nullptr;  // Null if the rows have a fixed size.
    std::uint32_t rowSize = 0;
    std::uint32_t stride = 0;  // The distance in bytes from one row to the next.
    std::uint32_t rows = 0;
    SourceId source = 0;
  };

  void readChunk(ByteCursor& in, bool hasTemplates);
  void readTables(ByteCursor& in);
  void readTicks(ByteCursor& in, std::size_t busyTicks);
  void readRows(ByteCursor& in, const Table& table);
  void readVaried(ByteCursor& in, const Table& table);
  void expandRecords();
  void gather(Bytes streamIds);

  Tick firstTick_;
  std::uint32_t ticks_ = 0;
  std::size_t commandCount_ = 0;
  std::size_t sourcesUsed_ = 0;
  // For each tick, the index of its first command. A last entry holds the number of commands.
  std::vector<std::uint32_t> firstCommand_;
  std::vector<Command> commands_;

  std::vector<Table> tables_;
  std::vector<Stream> streams_;
  std::vector<std::uint32_t> lengths_;
  TemplateDecoder templates_;
  std::vector<std::uint32_t> textLengths_;
  ScratchBytes payloads_;
  ScratchBytes undone_;  // Columns that were stored as differences or runs, decoded.
};

}  // namespace replay
