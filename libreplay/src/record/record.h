#pragma once

#include "edit/game_clock.h"
#include "hosts/model_finder.h"
#include "record/ai_players.h"
#include "record/listen_feed.h"
#include "record/new_game.h"
#include "replay/convert.h"
#include "replay/playback.h"

namespace replay {

struct RecordRequest {
  std::string output;       ///< A path, or `-` for standard output.
  RecorderOptions options;  ///< record() sets waitsForKeyframes and keepLastTicks itself.
  TickOrTime keepLast;      ///< If it is given, the file keeps only about that much of the game.
  std::optional<std::int64_t> ticks;  ///< By default the script's, or else 1200.
  bool realtime = false;              ///< Keeps to the game's tick rate, as a game with peers does.
  NewGame game;  ///< A game that goes on from `earlier` takes its metadata only.

  /// A replay to go on from, which must be able to seek. It is borrowed.
  RecordReader* earlier = nullptr;
  TickOrTime from;             ///< The first tick to play anew. By default the game plays on.
  bool copiesEarlier = false;  ///< If false, the recording starts from a save.
  PlaybackOptions playback;

  std::string script;  ///< The path of a script, or of any replay.
  ReadOptions scriptOptions;
  /// By default there is none beside a script or `aiSeats`, and otherwise one, or as many as
  /// before.
  std::optional<std::size_t> aiCount;
  std::vector<std::string> aiStyles;  ///< See AiLineup.
  std::vector<std::string> aiSeats;
  ListenOptions listen;

  std::string saves;                ///< The folder for games that are saved from within the game.
  std::vector<std::string> inputs;  ///< No saved game replaces one of these files.

  std::function<void(const Message&)> note = [](const Message&) {};
  std::function<void(std::int64_t played, std::int64_t total)> onProgress = [](auto, auto) {};
  /// It is asked before each tick. False ends the recording there, as a complete replay.
  std::function<bool()> goOn = [] { return true; };

  [[nodiscard]] bool writesToPipe() const;
};

struct RecordResult {
  std::unique_ptr<Input> written;         ///< The replay. Null if it went to a pipe.
  std::vector<std::string> cutOffInputs;  ///< The names of inputs that were incomplete.
  bool leftOutPredicted = false;  ///< Whether the earlier replay's predicted ticks were left out.
};

/// Throws Error (BadInput) if `path` is named for another format than .rply.
void requireRecordingName(const std::string& path);

/// Runs a game and records it. Throws Error. A broken invariant is Error (Diverged), and the replay
/// is then complete up to that tick.
RecordResult record(const RecordRequest& request, const ModelFinder& models);

}  // namespace replay
