#pragma once

// A replay's state at one tick, or over a range. The reader must be able to seek, and is left
// anywhere.

#include <functional>

#include "container/history.h"
#include "core/compare.h"
#include "replay/playback.h"

namespace replay {

struct State {
  Buffer hash;  ///< As the default channel has it; empty if that is not known.
  Schema schema;
  std::optional<Buffer> save;     ///< Only if the game can resume from it exactly.
  std::optional<Buffer> ownView;  ///< Where the view is not the save.
  /// False if no recorded hash vouches for it.
  bool confirmed = true;

  /// Throws Error (Unsupported) if the model could neither save nor show its state.
  [[nodiscard]] Bytes view() const;
};

/// The state that the model has now.
State stateOf(Model& model);

/// Plays from the nearest keyframe, whose save it trusts. The tick before the first is the start.
/// Throws as Playback::seek() does.
State simulateState(RecordReader& reader, Tick tick, Model& model, const PlaybackOptions& options);

/// Needs no model. Returns nothing unless the tick has a keyframe or history.
std::optional<State> storedState(RecordReader& reader, Tick tick);

using OnView = std::function<void(Tick tick, TypedValue view)>;
/// Both give the view at each tick from `from` to `to`. The first reads the replay's history, and
/// returns the first tick for which there is none. The second plays the ticks, and throws as
/// Playback::seek() does.
Tick forEachStoredView(RecordReader& reader, Tick from, Tick to, const OnView& onView);
void forEachSimulatedView(RecordReader& reader, Tick from, Tick to, Model& model,
                          const PlaybackOptions& options, const OnView& onView);

using OnTick = std::function<void(Tick tick, const Agreement& soFar)>;
/// Plays from the start, so that no state comes from the file, and calls `onTick` while the model
/// is at each tick from `from` to `to`. It compares the hashes and keyframes on the way, the
/// history of those ticks, and the next hash if `to` has none. A divergence does not stop it, and
/// is in the result.
Agreement playFromStart(RecordReader& reader, Tick from, Tick to, Model& model,
                        const PlaybackOptions& options, const OnTick& onTick);

/// Follows the replay's history up to `tick`, from the keyframe before it. Returns that tick's
/// record, or null if it is outside the replay.
const TickRecord* trackUpTo(RecordReader& reader, Tick tick, ViewTracker& views);

/// findExactFields() for replays that may come from two builds of a game. Each is played on
/// whichever build reproduces it.
void findExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b,
                     const ModelFactory& model, const std::optional<ModelFactory>& otherBuild,
                     const PlaybackOptions& options);

}  // namespace replay
