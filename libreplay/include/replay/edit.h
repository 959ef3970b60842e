#pragma once

// Edits of a replay. Each gives a reader of the result, which copy() can write in any format.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "replay/playback.h"

namespace replay {

/// Returns `reader` itself if it can seek. Otherwise it copies the replay to a temporary file, and
/// returns a reader of that. Throws Error if the replay is damaged or the copy cannot be written.
std::unique_ptr<RecordReader> makeSeekable(std::unique_ptr<RecordReader> reader);

struct TruncateOptions {
  /// The first and the last tick to keep. Each defaults to the replay's own, and is clamped to it.
  std::optional<Tick> from;
  std::optional<Tick> to;
  /// May be null. With a model that can save, the clip starts exactly at `from` and ends with a
  /// keyframe.
  Model* model = nullptr;
  PlaybackOptions playback;
};

struct Clip {
  enum class Start {
    Exact,    ///< At the tick that was asked for.
    Earlier,  ///< Just after the keyframe before that tick, or at the replay's own start.
    NoState,  ///< At the tick that was asked for, but the clip cannot be re-simulated.
  };

  std::unique_ptr<RecordReader> replay;
  Start start = Start::Exact;
};

/// Cuts a replay. `reader` must be able to seek, and the clip borrows it. Reading the clip reads
/// the whole replay once. With a model, a clip that starts from a saved state is played here, to
/// prove that it verifies by itself.
///
/// Throws Error: OutOfRange if no tick is left; Diverged if the model does not reproduce the state
/// that the clip must start from, or plays differently after loading it.
Clip truncate(RecordReader& reader, const TruncateOptions& options);

/// The edits apply in the order of these members.
struct EditOptions {
  /// Its ticks are added after the end. May be null. It has to be of the same model and content.
  /// Its attachments are kept, and so is metadata whose key the first replay lacks.
  RecordReader* append = nullptr;
  /// A command is dropped if any of these three selects it.
  std::vector<std::string> dropSources;
  std::vector<std::string> dropKinds;
  std::string dropWhere;  ///< An expression, such as `move.x > 30`.
  /// Moves the commands from `shiftFrom` on by this many ticks, and the replay's end with them.
  std::int64_t shift = 0;
  std::optional<Tick> shiftFrom;
};

struct EditReport {
  /// From this tick on, the hashes, keyframes, history, rejections and the game's own markers are
  /// left out, since they no longer hold. Empty if nothing changed.
  std::optional<Tick> firstChangedTick;
  std::int64_t droppedCommands = 0;
  std::int64_t staleHashes = 0;
  std::int64_t staleKeyframes = 0;
  std::int64_t rejectedCommands = 0;  ///< How many of those that are kept had been rejected.
  bool hadHistory = false;
  std::int64_t staleRejections = 0;
};

/// Edits a replay as the result is read, in bounded memory. The result borrows the readers, and
/// fills in `report`. This call or reading throws Error: BadInput for an unknown source, kind or
/// field; OutOfRange for a shift that would lose a command; Incompatible for another game's replay.
std::unique_ptr<RecordReader> edit(RecordReader& reader, const EditOptions& options,
                                   EditReport& report);

struct RehashOptions {
  PlaybackOptions playback;
  bool history = false;
  /// Up to its last hash, the replay keeps what it has recorded, whatever the game does now.
  bool keepsRecorded = false;
};

/// Plays all of `reader` on `model`, and returns its commands with the hashes, keyframes and
/// rejections of a new recording. The result is held in a temporary file, and can seek. Throws
/// Error: Crashed if the game throws, and Diverged if it breaks an invariant.
std::unique_ptr<RecordReader> rehash(RecordReader& reader, Model& model,
                                     const RehashOptions& options = {});

}  // namespace replay
