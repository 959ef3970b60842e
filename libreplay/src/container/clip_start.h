#pragma once

// A clip is a replay that starts after the first tick of another.

#include "container/game_time.h"
#include "container/hashes.h"
#include "container/history.h"

namespace replay {

/// What is known of a replay just before the tick at which a clip starts.
struct CutPoint {
  /// The cut after `record`, which has a keyframe that can be resumed from.
  static CutPoint after(const TickRecord& record, std::span<const std::string> sources);

  Tick firstTick;
  std::optional<Buffer> save;  ///< Without one, the clip cannot be re-simulated.
  std::span<const std::string> sources;
  /// The game time, if ticks have lengths of their own. Without it, the header keeps its own.
  std::optional<GameTime> time;
  ViewTracker views;  ///< It has followed the replay's history up to the cut.
  SpanHasher span;    ///< The ticks before the cut that the first hashes after it cover.
};

/// Mends the records of a clip that depend on ticks before its start.
class ClipMender {
 public:
  ClipMender() = default;
  explicit ClipMender(CutPoint& cut)
      : first_(cut.firstTick), views_(std::move(cut.views)), span_(std::move(cut.span)) {}

  /// Takes any tick of the clip, as often as needed. The result lasts until the next call.
  const TickRecord& operator()(const TickRecord& record);

 private:
  Tick first_{-1};
  ViewTracker views_;
  SpanHasher span_;
  std::optional<Buffer> wholeHistory_;
  TickBuffer mended_;
};

/// Turns a replay's header into that of its clip. The clip's ticks go through the result.
ClipMender startClip(Header& header, CutPoint cut);

/// A saved game is a clip with no ticks, so it has a replay's checksums and versions. This is the
/// header of one that holds `save`, the state of `game` at `tick`.
Header savedGame(const Header& game, Tick tick, Buffer save);

}  // namespace replay
