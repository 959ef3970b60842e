#pragma once

// Writes a part of a replay, chosen by its ticks or by a marker.

#include "hosts/model_finder.h"
#include "ops/inspect.h"
#include "replay/convert.h"
#include "replay/edit.h"

namespace replay {

struct TruncateRequest {
  TickOrTime from;
  TickOrTime to;
  /// If set, the clip lies around the first marker of this name, or else around the first whose
  /// name contains it in any case.
  std::string marker;
  std::optional<std::int64_t> margin;  ///< Ticks on each side of it. By default ten seconds' worth.
  std::string output;
  WriteOptions write;
  ReadOptions read;  ///< For reading the clip back.
  PlaybackOptions playback;
};

struct TruncateResult {
  InspectResult written;
  Tick firstTick;
  Tick lastTick;
  Clip::Start start = Clip::Start::Exact;
  /// Why the game could not give the start that was asked for.
  enum class Obstacle { NoGame, UnknownStart, InexactLoad, NoSave };
  Obstacle obstacle = Obstacle::NoGame;
  bool endsEarly = false;        ///< The replay ends before the tick that was asked for.
  bool endsWithoutHash = false;  ///< The clip has hashes, but none at its last tick.
  Ending ending;                 ///< It tells what the replay held that the clip could not.
};

/// `replay` must be able to seek. Throws Error as truncate() does, and BadInput, with the nearest
/// name, if there is no such marker.
TruncateResult truncateReplay(RecordReader& replay, const TruncateRequest& request,
                              const ModelFinder& models);

}  // namespace replay
