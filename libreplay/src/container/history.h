#pragma once

// History: what changed in the view in each tick. See TickRecord::history.

#include <array>

#include "container/message_patch.h"
#include "container/packed_patch.h"
#include "core/json.h"
#include "replay/records.h"

namespace replay {

/// Turns one view after another into history entries.
class HistoryEncoder {
 public:
  explicit HistoryEncoder(Schema stateSchema) : schema_(std::move(stateSchema)) {}

  /// The entry for the tick after the last one given, valid until the next call. The first entry
  /// holds the whole view.
  Bytes add(Bytes view);
  /// Call this for a tick that has no view. The next entry then holds a whole one.
  void skip() { hasPrevious_ = false; }
  /// The view that was added last, unless skip() was called since.
  [[nodiscard]] std::optional<Bytes> previous() const {
    return hasPrevious_ ? std::optional<Bytes>(previous_) : std::nullopt;
  }

 private:
  void writePatch(Bytes before, Bytes after);

  Schema schema_;
  bool hasPrevious_ = false;
  bool wasWhole_ = false;  // Whether previous_ was stored whole.
  Buffer previous_;
  Buffer spare_;
  MessagePatchWriter messages_;
  PackedPatcher packed_;
  MoveSamples samples_;
  ScratchBytes entry_;
  std::array<JsonDocument, 2> documents_;  // They take turns, so that each view is parsed once.
  const Json* previousJson_ = nullptr;
};

/// Tells from the entries alone how much work a ViewTracker counts, at most. Only message patches
/// can make a view larger than this knows.
class HistoryWork {
 public:
  /// The work for the next tick that has an entry.
  std::uint64_t add(Bytes entry);
  /// Says that the view has at most that size by now.
  void noteKeyframe(std::size_t size) {
    if (isMessage_) viewSize_ = size;
  }
  [[nodiscard]] std::size_t viewSize() const { return viewSize_; }

 private:
  std::size_t viewSize_ = 0;
  bool isText_ = false;
  bool isMessage_ = false;
};

/// Follows a replay tick by tick, and gives the view at the current tick if the replay has it. It
/// applies patches only when it is asked, so following is cheap.
class ViewTracker {
 public:
  /// Give it every tick in turn, from the first or from one with a keyframe.
  void add(const TickRecord& record) {
    if (record.history || isKnown_) follow(record);
  }
  /// Whether there is a view for the tick that was added last. It applies no patch.
  [[nodiscard]] bool hasView() const { return isKnown_; }
  /// The view at the tick that was added last, valid until the next call. Returns nothing if there
  /// is no history for it. Throws Error (Corrupt or Limit) for an entry that does not fit, and
  /// once the views are past the records' workLimit.
  std::optional<Bytes> view();
  /// The same, for a caller that parses the view, which counts as more work.
  std::optional<Bytes> viewToParse();
  /// The same, for a caller that stores or compares the bytes. The view() of a Cap'n Proto message
  /// has gaps, which hold values of earlier ticks.
  std::optional<Bytes> compactView();
  /// A history entry for that tick which needs no earlier one, for the first tick of a clip.
  std::optional<Buffer> wholeEntry();

 private:
  void follow(const TickRecord& record);
  void apply(Bytes entry);
  [[nodiscard]] Bytes current() const { return isInMessage_ ? message_.bytes() : view_; }
  /// Raises what this tick's view has counted to `amount`.
  void chargeForView(std::uint64_t amount);

  bool isKnown_ = false;
  Tick tick_;
  Buffer view_;
  PatchedMessage message_;
  bool isInMessage_ = false;  // Otherwise the view is in view_.
  Buffer spare_;
  ScratchBytes unapplied_;  // Entries, each after its size.
  std::uint64_t workLimit_ = UINT64_MAX;
  std::uint64_t work_ = 0;
  std::uint64_t workOfTick_ = 0;  // The part of work_ that is for the view of tick_.
};

}  // namespace replay
