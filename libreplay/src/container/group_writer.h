#pragma once

#include <map>

#include "container/block_writer.h"
#include "container/commands_encoder.h"
#include "container/hash_shape.h"
#include "container/history.h"
#include "container/record_work.h"
#include "container/source_list.h"

namespace replay {

/// Collects a run of ticks and writes it as a group of blocks. A tick's *input* is its new sources
/// and its commands; its *outcome* is everything else. They are written separately because a
/// journal writes the input before the game steps.
class GroupWriter {
 public:
  /// Queues the header. `compression` is nothing for a journal.
  GroupWriter(BlockWriter& blocks, const Header& header, std::optional<Compression> compression);

  /// False if adding `record` might exceed a limit, so that the group should end first.
  [[nodiscard]] bool hasRoomFor(const TickRecord& record) const;
  /// Both throw Error (BadInput), naming the file and the tick, for a record that does not fit.
  void addInput(const TickRecord& record);
  void addOutcome(const TickRecord& record);

  /// See BlockWriter::payFor(). A caller that indexes the group calls this before it notes the
  /// position. Otherwise writeInput() does.
  void payForInput(Tick last);
  void writeInput(Tick last);
  /// Ends the group, after writeInput(). The caller then adds the last tick's keyframe, if it has
  /// one.
  void writeOutcome();
  /// Call this before the keyframe is added. `size` is that of its save and view together.
  void payForKeyframe(std::size_t size);

  [[nodiscard]] Tick firstTick() const { return first_; }
  [[nodiscard]] std::size_t commands() const { return chunk_.commands(); }
  /// Roughly how much memory the group takes.
  [[nodiscard]] std::size_t bytes() const { return chunk_.payloadBytes() + outcomeBytes_; }
  [[nodiscard]] const std::vector<LateSource>& lateSources() const { return lateSources_; }

 private:
  template <typename T>
  struct Timed {
    std::uint32_t tick;
    T value;
  };
  /// The block of a kind that stores an entry for each tick.
  template <typename Kind>
  struct Entries {
    std::vector<std::uint32_t> lengths;  ///< Each is one more than its entry's, or 0 for none.
    Buffer bytes;
  };

  template <typename Kind>
  void addEntry(Entries<Kind>& entries, std::uint32_t tick, const TickRecord& record);
  std::uint16_t shapeOf(const Hash& hash);
  void addHash(std::uint32_t tick, const Hash& hash);
  void writeNotes();
  void writeHashes();
  template <typename Kind>
  void writeEntries(Entries<Kind>& entries);

  BlockWriter& blocks_;
  CommandsEncoder chunk_;
  SourceList sources_;
  std::vector<LateSource> lateSources_;
  std::size_t lateSourcesWritten_ = 0;
  Tick first_;
  bool isJournal_;
  Tick last_;
  std::size_t outcomeBytes_ = 0;

  Schema stateSchema_;
  HistoryWork historyWork_;
  bool isInputPaid_ = false;
  std::uint64_t outcomeWork_ = 0;
  std::size_t largestView_ = 0;
  std::uint64_t payloadBytes_ = 0;  // Of all groups.
  std::uint64_t workLimit_ = 0;  // The highest of any record, since they may be of several files.

  std::vector<Timed<Rejection>> rejections_;
  std::vector<Timed<Marker>> markers_;
  std::vector<Timed<Attachment>> attachments_;
  std::vector<std::uint32_t> tickLengths_;
  std::vector<HashShape> hashShapes_;
  std::map<HashShape, std::uint16_t> shapeNumbers_;  // Positions in hashShapes_.
  std::size_t channelBytes_ = 0;  // The total length of the channel names of all the hashes.
  std::vector<Timed<std::uint16_t>> hashes_;
  Buffer hashValues_;
  ByKind<Entries> entries_;
  Buffer body_;
};

}  // namespace replay
