#pragma once

// A replay's state at one tick. The reader must be able to seek, and is left anywhere.

#include "container/history.h"
#include "core/compare.h"
#include "replay/error.h"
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
  /// The view with all of its fields. Nothing if it is raw bytes.
  [[nodiscard]] std::optional<std::string> fieldsAsJson() const;
};

/// For a model that can neither save nor show its state.
Error noStateToShow();

/// The state that the model has now.
State stateOf(Model& model);

/// Plays from the nearest keyframe, whose save it trusts. The tick before the first is the start.
/// Throws as Playback::seek() does.
State simulateState(RecordReader& reader, Tick tick, Model& model, const PlaybackOptions& options);

/// Needs no model. Returns nothing unless the tick has a keyframe or history.
std::optional<State> storedState(RecordReader& reader, Tick tick);

/// Follows the replay's history up to `tick`, from the keyframe before it. Returns that tick's
/// record, or null if it is outside the replay.
const TickRecord* trackUpTo(RecordReader& reader, Tick tick, ViewTracker& views);
/// The tracker's view. An error names the replay.
std::optional<Bytes> viewIn(ViewTracker& views, const RecordReader& reader);

/// findExactFields() for replays that may come from two builds of a game. Each is played on
/// whichever build reproduces it.
void findExactFields(ReplayDiff& result, RecordReader& a, RecordReader& b,
                     const ModelFactory& model, const std::optional<ModelFactory>& otherBuild,
                     const PlaybackOptions& options);

}  // namespace replay
