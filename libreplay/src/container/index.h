#pragma once

// The index has two levels, so that neither writing nor opening a long replay holds all of it.

#include <vector>

#include "container/block_reader.h"
#include "container/block_writer.h"
#include "container/source_list.h"

namespace replay {

struct IndexEntry {
  Tick tick;  ///< The first that is read from `position`.
  BlockPosition position;
  std::optional<Tick> keyframeBefore;
};

class IndexWriter {
 public:
  /// Notes that `tick` starts at the next block.
  void add(BlockWriter& blocks, Tick tick, std::optional<Tick> keyframeBefore);
  /// The last add() must have been for the tick after the last. Returns where the index is.
  BlockPosition finish(BlockWriter& blocks, std::span<const LateSource> lateSources);

 private:
  std::vector<IndexEntry> pages_;
  std::vector<IndexEntry> entries_;
};

struct Index {
  std::vector<IndexEntry> pages;
  std::vector<IndexEntry> entries;  ///< Never empty: the last is one past the last tick.
  std::vector<LateSource> lateSources;

  /// Nothing if the file has none. Like find(), it moves `blocks`.
  static std::optional<Index> read(BlockReader& blocks, Tick firstTick);

  /// The last entry at or before `tick`, which lies in the replay or just past it.
  [[nodiscard]] IndexEntry find(BlockReader& blocks, Tick tick) const;
  [[nodiscard]] Tick endTick() const { return entries.back().tick; }
};

}  // namespace replay
