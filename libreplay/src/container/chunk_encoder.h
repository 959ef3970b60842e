#pragma once

#include <array>
#include <vector>

#include "container/chunk_format.h"
#include "container/scratch_bytes.h"
#include "container/transpose.h"
#include "core/normaliser.h"
#include "replay/records.h"
#include "replay/writer.h"

namespace replay {

/// Sorts commands into streams by source, kind and size, and lays them out by column, so that like
/// bytes reach zstd together.
class ChunkEncoder {
 public:
  ChunkEncoder(const Schema& schema, Compression compression);

  /// Adds all of one tick's commands. `tick` counts from the chunk's first, and rises. Throws Error
  /// (BadInput) for a payload that does not fit the schema.
  void add(std::uint32_t tick, std::span<const Command> commands);

  /// The two steps of add(), for payloads that need no check. Those of one kind and size share a
  /// table.
  void addPayload(SourceId source, std::uint16_t kind, Bytes payload, bool byColumn);
  void endTick(std::uint32_t tick, std::size_t commands);

  [[nodiscard]] std::size_t payloadBytes() const { return payloadBytes_; }

  struct Encoded {
    Bytes body;
    std::span<const std::size_t> seams;        ///< See Compressor.
    std::span<const chunk::Segment> segments;  ///< They hold only for Compression::Archive.
  };
  /// Ends the chunk and starts the next. The body starts with `prefix`. The result lasts until the
  /// next call.
  Encoded finish(Tick firstTick, std::uint32_t ticks, Bytes prefix = {});

 private:
  /// Streams that differ only in their source share a table.
  struct Stream {
    std::uint32_t shape = 0;  // Kind and row size; the size is 0 where it varies.
    SourceId source = 0;
    std::uint32_t rows = 0;
    std::uint32_t number = 0;  // In the encoded chunk.
    ScratchBytes payloads;
    ScratchBytes lengths;

    [[nodiscard]] std::size_t rowSize() const { return shape & 0xffff; }
  };
  using Table = std::span<Stream* const>;
  using Columns = std::array<std::uint8_t*, chunk::columnsAtOnce>;

  std::uint32_t streamFor(SourceId source, std::uint32_t shape);
  std::uint32_t addStream(SourceId source, std::uint32_t shape);
  [[nodiscard]] std::size_t slotFor(SourceId source, std::uint32_t shape) const;

  void writeTable(Table table);
  void writeColumns(Table table, std::size_t rows);
  static void transpose(Table table, std::size_t offset, Columns columns);
  void writeConstantColumn(std::uint8_t value);
  /// Stores `column` at `start` of tableData_, which is not after it. Returns where that ends.
  std::size_t writeVaryingColumn(std::span<std::uint8_t> column, std::size_t start);
  /// Returns where the values end in runs_; 0 if there are too many runs to pay.
  std::size_t encodeRuns(Bytes column, bool delta);
  void writeStreamIds();
  void writeSection(Bytes bytes);
  void addOtherSegments();
  void startNextChunk();

  Normaliser normalise_;
  std::size_t kindOffset_ = 0;  // Of the discriminant in a normalised payload; 0 if there is none.
  std::size_t deltaSample_;
  bool triesRuns_;

  std::vector<Stream> streams_;
  std::vector<std::uint32_t> slots_;  // A hash table of positions in streams_, plus 1.
  std::vector<std::uint32_t> used_;
  std::vector<std::uint32_t> streamOfCommand_;
  ScratchBytes tickGaps_;
  ScratchBytes tickCounts_;
  std::uint32_t busyTicks_ = 0;
  std::uint32_t nextTick_ = 0;
  std::size_t payloadBytes_ = 0;
  std::size_t heldBytes_ = 0;  // At most this much is allocated to streams.

  std::vector<Stream*> sorted_;
  ScratchBytes body_;
  ScratchBytes tableData_;
  ScratchBytes runs_;
  std::vector<std::size_t> tableSeams_;
  std::vector<std::size_t> seams_;
  std::vector<chunk::Segment> segments_;
};

}  // namespace replay
