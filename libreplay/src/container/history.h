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
  /// is no history for it. Throws Error (Corrupt or Limit) for an entry that does not fit.
  std::optional<Bytes> view();
  /// The same, for a caller that stores or compares the bytes. The view() of a Cap'n Proto message
  /// has gaps, which hold values of earlier ticks.
  std::optional<Bytes> compactView();
  /// A history entry for that tick which needs no earlier one, for the first tick of a clip.
  std::optional<Buffer> wholeEntry();

 private:
  void follow(const TickRecord& record);
  void apply(Bytes entry);

  bool isKnown_ = false;
  Tick tick_;
  Buffer view_;
  PatchedMessage message_;
  bool isInMessage_ = false;  // Otherwise the view is in view_.
  Buffer spare_;
  ScratchBytes unapplied_;  // Entries, each after its size.
};

}  // namespace replay
