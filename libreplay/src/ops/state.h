#pragma once

// Finds a replay's state at one tick, or one field of it over time.

#include "core/members.h"
#include "edit/game_clock.h"
#include "edit/state_at.h"
#include "hosts/model_finder.h"
#include "replay/convert.h"
#include "replay/error.h"

namespace replay {

/// Where a state came from.
struct StateOrigin {
  enum class Kind {
    Game,  ///< The game played to it from the start.
    Seek,  ///< The game played to it from a save in the file.
    File,  ///< It was read from a keyframe or from history.
  };

  Kind kind = Kind::File;
  std::optional<Tick> firstDivergentTick;

  friend bool operator==(const StateOrigin&, const StateOrigin&) = default;
};

struct FieldSample {
  Tick tick;
  std::optional<std::string> json;  ///< Unset while the state has no such field.
  StateOrigin origin;
};

struct StateRequest {
  TickOrTime at;         ///< By default the last tick.
  std::string savePath;  ///< If set, the state is written there as a saved game.
  WriteOptions write;

  /// If set, `onSample` is given this field at each tick of the range. A field that is never there
  /// is an error, and gives no sample.
  std::string field;
  TickOrTime from;
  TickOrTime to;
  std::function<void(const FieldSample&)> onSample;

  /// Takes states from the file's history and keyframes, even if a game could play from the start.
  bool trustsFile = false;
  PlaybackOptions playback;
};

struct StateResult {
  Tick tick;
  std::optional<State> state;  ///< Unset for a field.
  StateOrigin origin;
  bool isUnconfirmed = false;  ///< No recorded hash agrees with the state, and none differs.
  /// Set if there is a game, and it has not given the replay's own state. Nothing is saved then.
  std::optional<Error> notReproduced;
};

/// `replay` must be able to seek. Throws Error, such as Incompatible if only a game could give the
/// state and there is none.
StateResult findState(RecordReader& replay, const StateRequest& request, const ModelFinder& models);

void listMembers(Members& members, const FieldSample& sample);
void listMembers(Members& members, const StateResult& result);

}  // namespace replay
