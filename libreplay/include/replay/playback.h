#pragma once

#include <memory>
#include <optional>
#include <string>

#include "replay/failure.h"
#include "replay/model.h"
#include "replay/stream.h"

namespace replay {

/// What a game is put through between the ticks of a replay.
enum class Rollbacks {
  None,
  AsPlayed,      ///< The plays that the recording's game discarded, and its loads.
  Mispredicted,  ///< Plays with wrong commands, each followed by a load.
};

/// The wrong commands that a misprediction may give a source. With none, it plays the true ones.
struct Guesses {
  bool repeats = true;  ///< Its commands of the tick before, as most netcode predicts.
  bool drops = true;    ///< No commands.
  bool borrows = true;  ///< Commands from other ticks and other sources.

  friend bool operator==(const Guesses&, const Guesses&) = default;
};

struct PlaybackOptions {
  /// Replaces the replay's own.
  std::optional<std::string> config;
  /// Plays even if the model's name, content or command schema is not the replay's.
  bool forceModel = false;
  /// Any but None needs a model that can save and load.
  Rollbacks rollbacks = Rollbacks::None;
  std::int64_t rollbackDepth = 8;  ///< The most ticks that one misprediction plays, up to 4,096.
  Guesses guesses;
};

/// How the model has compared with the recording, since the start or the keyframe loaded last.
struct Agreement {
  std::int64_t hashesChecked = 0;
  std::optional<Tick> lastAgreeingTick;
  /// Where a hash, a rejection or one of the game's markers first differed. Nothing is compared
  /// after that.
  std::optional<Tick> firstDivergentTick;
  std::string cause;
  std::vector<std::string> channels;  ///< The game's own hash channels that differ at that tick.
  Failure failure;                    ///< The cause as values.
};

/// Re-simulates a replay. It borrows the reader and the model, which nothing else may move or step
/// meanwhile. Use from one thread at a time.
class Playback {
 public:
  /// Starts the model. Throws Error (Incompatible) if the replay is for another model or content,
  /// or if its start is unknown. Another version of the model is welcome.
  Playback(RecordReader& reader, Model& model, PlaybackOptions options = {});
  Playback(Playback&&) noexcept;
  Playback& operator=(Playback&&) noexcept;
  ~Playback();

  /// Plays one tick and returns its record, which lasts until the next call; null at the end. A
  /// desync is a result, in agreement(). A damaged file throws Error (Corrupt).
  const TickRecord* step();
  /// step(), for a caller who will leave the model alone until `goal` or a tick with a keyframe.
  /// A model in another process is then sent many ticks at once.
  const TickRecord* stepToward(Tick goal);
  /// Gives the model the state at `target`, for one keyframe load and the ticks after it. The tick
  /// before the first is the start. Throws Error: OutOfRange; Unsupported for going back in a pipe;
  /// Diverged if the model does not reproduce the hashes on the way.
  void seek(Tick target);

  /// The tick whose state the model has.
  [[nodiscard]] Tick tick() const;
  /// What the model said in the last step.
  [[nodiscard]] const StepOutput& output() const;
  [[nodiscard]] const Agreement& agreement() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay
