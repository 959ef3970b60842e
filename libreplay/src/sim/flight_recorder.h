#pragma once

#include <deque>

#include "container/game_time.h"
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
///
/// While the disk is full, the old ticks stay. If they cannot be dropped for another reason, or the
/// file's backlog overflows, the file is cut. A new one replaces it from the next keyframe on.
class FlightRecorder {
 public:
  FlightRecorder(Header header, std::int64_t span, bool mayGetLateHistory);

  /// Whether `tick` must have a keyframe, or else the file could outgrow its bounds.
  [[nodiscard]] bool needsKeyframeAt(Tick tick, std::optional<Tick> lastKeyframe) const {
    return !isFull_ && tick - lastKeyframe.value_or(lastKeyframe_) >= spacing_;
  }
  /// Of the file.
  [[nodiscard]] Tick firstTick() const { return first_; }
  /// Whether a copy is under way. A keyframe would have to wait for it.
  [[nodiscard]] bool isBusy() const { return copy_.valid(); }
  /// Why the file lacks some of the last `span` ticks. Null if it has them all.
  [[nodiscard]] const Error* loss() const { return loss_ ? &*loss_ : nullptr; }

  /// Ends `tick` in the journal, as Journal::end() does, and drops old ticks if that is due. It may
  /// replace `live`. Throws Error (Io).
  void endTick(LiveJournal& live, TickBuffer& tick, bool inBackground, bool isLast);
  /// Switches to a copy that is under way, and from then on drops no tick. To stay bounded, the
  /// file is full at the first keyframe that lies a span after `desync`. For `begun`, see
  /// completeCopy().
  void stopDropping(LiveJournal& live, const TickRecord* begun, Tick desync) {
    settle(live, begun);
    if (!desync_) desync_ = desync;
  }
  /// Whether it must be given no more ticks.
  [[nodiscard]] bool isFull() const { return isFull_; }

 private:
  /// Waits for a copy that is under way, and switches to it.
  void settle(LiveJournal& live, const TickRecord* begun) {
    if (isBusy()) attempt([&] { completeCopy(live, begun); });
  }
  /// Runs a step of replacing the file. If that fails, the old file goes on.
  void attempt(const std::function<void()>& step);
  void startCopyIfDue(LiveJournal& live, Tick last, bool isUrgent);
  /// Starts a file that has no tick yet, from the keyframe of `tick`.
  void startAfresh(const LiveJournal& live, const TickRecord& tick);
  /// Waits for the copy, and switches to it. `begun` is a tick that has begun and not ended, if
  /// any.
  void completeCopy(LiveJournal& live, const TickRecord* begun = nullptr);
  void cutIfOverdue(os::LiveFile& file, Tick last);

  std::int64_t span_;
  std::int64_t spacing_;
  bool mayGetLateHistory_;
  std::optional<Tick> desync_;
  bool isFull_ = false;
  Tick first_;
  Tick lastKeyframe_;
  Tick lastSave_;
  std::deque<Tick> saves_;  // The keyframes in the file that a game can resume from.
  GameClock clock_;
  Header header_;  // It lists every source so far.

  std::optional<Error> copyError_;
  bool copyLackedSpace_ = false;
  std::optional<Error> loss_;

  std::future<LiveJournal> copy_;
  Tick firstOfCopy_;
  std::vector<TickBuffer> sinceCopyBegan_;
  std::future<void> closing_;  // Closing the old file frees its blocks, which takes a while.
};

}  // namespace replay
