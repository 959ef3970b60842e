#pragma once

#include <deque>

#include "container/journal.h"
#include "os/live_file.h"

namespace replay {

/// A journal, and the file that it writes to, which is null for a pipe or a socket.
struct LiveJournal {
  std::unique_ptr<Journal> journal;
  os::LiveFile* file = nullptr;  ///< The journal owns it.
};

/// Keeps a recording between `span` ticks and twice as many. From time to time another thread
/// copies the recent ticks into a new journal that starts from a keyframe. That then takes the old
/// one's place in a single rename, so the file is a sound replay at every moment.
class FlightRecorder {
 public:
  FlightRecorder(Tick firstTick, std::int64_t span)
      : span_(span),
        spacing_(std::max<std::int64_t>(span / 2, 1)),
        first_(firstTick),
        lastKeyframe_(firstTick - 1) {}

  /// Whether `tick` must have a keyframe, or else the file could outgrow its bounds.
  [[nodiscard]] bool needsKeyframeAt(Tick tick) const { return tick - lastKeyframe_ >= spacing_; }
  /// Whether a copy is under way. A keyframe would have to wait for it.
  [[nodiscard]] bool isBusy() const { return copy_.valid(); }
  /// Whether the file is past its bounds, because there has been no keyframe to start it from.
  [[nodiscard]] bool isOverdue(Tick tick) const { return tick - first_ > 2 * span_; }

  /// Ends `tick` in the journal, as Journal::end() does, and drops old ticks if that is due. It may
  /// replace `live`. Throws Error (Io).
  void endTick(LiveJournal& live, TickBuffer& tick, bool inBackground);
  /// Waits for any copy, and switches to it. `begun` is a tick that has begun and not ended, if
  /// any.
  void completeCopy(LiveJournal& live, const TickRecord* begun = nullptr);

 private:
  void startCopyIfDue(LiveJournal& live, Tick last, bool isUrgent);

  std::int64_t span_;
  std::int64_t spacing_;
  Tick first_;  // Of the file.
  Tick lastKeyframe_;
  std::deque<Tick> keyframes_;  // Those in the file that a game can resume from.

  std::future<LiveJournal> copy_;
  Tick firstOfCopy_;
  std::vector<TickBuffer> sinceCopyBegan_;
  std::future<void> closing_;  // Closing the old file frees its blocks, which takes a while.
};

}  // namespace replay
