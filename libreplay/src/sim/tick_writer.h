#pragma once

#include <map>

#include "container/hashes.h"
#include "container/play_log.h"
#include "sim/history_recorder.h"
#include "sim/recent_views.h"
#include "sim/recorder_output.h"

namespace replay {

/// Who has given a view. HistoryRecorder treats each in its own way.
enum class ViewSource : std::uint8_t { None, Step, Caller, Offer };

/// One play of a tick. Its hashes join the records only when it is written. Adding them earlier
/// could move the payloads that the game is still reading.
struct PlayedTick : TickBuffer {
  std::optional<GameHash> hash;
  std::vector<std::tuple<std::string, Buffer, bool>> channels;  ///< Name, value and `byModel`.
  bool hasCopiedHash = false;  ///< A copied tick keeps the hash that it was recorded with.
  ViewSource viewSource = ViewSource::None;

  /// Clears the members above.
  void clearOutcome() {
    hash.reset();
    channels.clear();
    hasCopiedHash = false;
    viewSource = ViewSource::None;
  }
};

/// Decides when a Recorder's ticks are written, and gives them their hashes and history then.
///
/// Without rollback, a tick's outcome is written when the next tick begins, because the last tick
/// gets a whole hash and until then any tick may be the last. With rollback, each play is written
/// as a Play block, and waits here until it and the tick after it are final.
///
/// A parameter `open` is the play that has not been handed over yet, or null. It is left with
/// memory for the next.
class TickWriter {
 public:
  /// It borrows `output` and `options`.
  TickWriter(RecorderOutput& output, const Header& header, const RecorderOptions& options);

  /// `sources` include those that join in `next`.
  void begin(PlayedTick* open, const TickRecord& next, std::span<const std::string> sources);
  /// With ViewSource::None, the view is only for reportDesync().
  void setView(PlayedTick& open, ViewSource source, Bytes view);
  [[nodiscard]] bool takesDescribedView() const { return history_.takesDescribed(); }
  /// Whether a flight recorder cannot do without a keyframe at `tick`.
  [[nodiscard]] bool needsKeyframeAt(Tick tick) const;

  /// The game has loaded. The plays that this takes back are discarded when the next one begins.
  void rewind(PlayedTick* open);
  void confirm(Tick tick) { lastFinal_ = std::max(lastFinal_, tick); }
  [[nodiscard]] Tick lastFinal() const { return lastFinal_; }
  /// Whether finish() would keep `tick`.
  [[nodiscard]] bool keeps(Tick tick) const { return keepsAllPlays_ || tick <= lastFinal_; }
  /// Whether the last final tick has no hash, since none was due.
  [[nodiscard]] bool endsUnhashed() const {
    return options_.hashInterval != 1 && std::ranges::any_of(held_, [&](const PlayedTick& play) {
             return play.tick == lastFinal_ && !play.hash;
           });
  }
  void keepAllPlays() { keepsAllPlays_ = true; }
  [[nodiscard]] std::int64_t ticksLeftOut() const {
    return ticksLeftOut_ + output_.ticksAfterFull();
  }
  /// Returns whether the file has the state of `tick`, or is going to.
  bool reportDesync(PlayedTick* open, Tick tick);

  /// These three end the recording, as RecorderOutput's functions of their names do.
  void finish(PlayedTick* open);
  void abandon(PlayedTick* open, const TickRecord& next, std::span<const std::string> sources);
  void stop(PlayedTick& open, const Error& cause);

 private:
  [[nodiscard]] bool hasRollback() const { return options_.rollbackWindow > 0; }
  void hold(PlayedTick* open);
  void recycle(PlayedTick& play);
  void discardFrom(Tick tick);
  void restoreMarkers(PlayedTick& play, Tick last);
  void writeLateHistory(PlayedTick* open, Tick tick);
  [[nodiscard]] bool hasStateOf(Tick tick, const PlayedTick* open) const;
  void writePlay(const TickRecord& next, std::span<const std::string> sources);
  /// Writes the held plays before `end`.
  void writeHeld(Tick end, bool isCutOff);
  void addRollbacksAndView(PlayedTick& play);
  void addToHistory(ViewSource source, Bytes view);
  TickBuffer* seal(PlayedTick* play, bool isLast);

  RecorderOutput& output_;
  const RecorderOptions& options_;
  Schema stateSchema_;
  HistoryRecorder history_;
  RecentViews views_;
  Tick lastFinal_;
  std::optional<Tick> lastDesync_;
  Tick firstUnreported_;  // No late history has been written from this tick on.
  Tick historyFrom_;      // The ticks that were written since this one all have history.
  Tick lastKeyframe_{INT64_MIN};
  bool keepsAllPlays_;
  std::int64_t ticksLeftOut_ = 0;

  std::deque<PlayedTick> held_;  // Its ticks have no gaps.
  std::vector<PlayedTick> spares_;
  std::multimap<Tick, Marker> peoplesMarkers_;  // Those of plays that were discarded.
  PlayLog log_;
  ScratchBytes block_;
  Tick afterLastPlay_;
  bool hasLoaded_ = false;
};

}  // namespace replay
