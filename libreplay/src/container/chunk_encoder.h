#pragma once

#include <array>
#include <vector>

#include "container/chunk_format.h"
#include "container/scratch_bytes.h"
#include "container/transpose.h"
#include "core/intrinsics.h"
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

  /// The steps of add(), for payloads that need no check. Those of one kind and size share a table.
  /// addRow() returns the room for a payload that is stored by column. The `spareBytes` after it
  /// may be overwritten too.
  static constexpr std::size_t spareBytes = 32;
  std::uint8_t* addRow(SourceId source, std::uint16_t kind, std::size_t size) {
    ScratchBytes& rows = addTo(source, std::uint32_t{kind} << 16 | size, size).payloads;
    std::uint8_t* row = rows.extend(chunk::strideFor(size) + spareBytes);
    rows.shrinkTo(rows.size() - spareBytes);
    prefetch(row + 128);
    return row;
  }
  void addText(SourceId source, std::uint16_t kind, Bytes payload);
  void endTick(std::uint32_t tick, std::size_t commands);

  [[nodiscard]] std::size_t payloadBytes() const { return payloadBytes_; }

  struct Encoded {
    Bytes body;
    std::span<const std::size_t> seams;        ///< See Compressor.
    std::span<const chunk::Segment> segments;  ///< They hold only for Compression::Archive.
  };
  /// Ends the chunk and starts the next. The body starts with `prefix`. The result lasts until the
  /// next call.
  Encoded finish(Tick firstTick, std::uint32_t ticks, const Encoded& prefix = {});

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

  /// Counts a payload in its stream.
  REPLAY_INLINE Stream& addTo(SourceId source, std::uint32_t shape, std::size_t size) {
    const std::uint32_t found = slots_[slotFor(source, shape)];
    const std::uint32_t index = found != 0 ? found - 1 : addStream(source, shape);
    Stream& stream = streams_[index];
    if (stream.rows++ == 0) used_.push_back(index);
    streamOfCommand_.push_back(index);
    payloadBytes_ += size;
    return stream;
  }
  std::uint32_t addStream(SourceId source, std::uint32_t shape);
  [[nodiscard]] std::size_t slotFor(SourceId source, std::uint32_t shape) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (std::uint64_t{shape} << 16 ^ source) * 0x9e3779b97f4a7c15 >> 40 & mask;
    for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
      const Stream& stream = streams_[slots_[slot] - 1];
      if (stream.source == source && stream.shape == shape) break;
    }
    return slot;
  }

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
