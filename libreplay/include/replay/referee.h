#pragma once

// Plays a stranger's replay from a start that the caller names, to learn what its commands achieve.

#include <map>

#include "replay/verify.h"

namespace replay {

struct RefereeOptions {
  /// If unset, the replay may choose its seed. Compare Ruling::seed with the one that you gave out.
  std::optional<std::uint64_t> seed = 0;
  std::string config;  ///< Empty for the game's default.
  /// The save that the game starts from, if any, and the number of the tick that follows it.
  std::optional<Buffer> startState;
  Tick firstTick;
  /// Who may give commands. If it is empty, anyone may.
  std::vector<std::string> sources;
  std::int64_t maxTicks = 1'000'000;
  std::int64_t maxCommands = 10'000'000;
  /// The fields of the final state to report, such as "score" or "units[id=3].health".
  std::vector<std::string> values;
};

struct Ruling {
  /// Ok means that the commands are a possible run of the game. Incompatible means that the replay
  /// is refused. Diverged means that the run is possible, but that the file claims another final
  /// state. Unchecked means that a field is missing from that state.
  Verdict verdict = Verdict::Ok;
  Message cause;  ///< Empty if the verdict is Ok.
  /// The part that is refused: "model", "content", "commandSchema", "tickRate", "seed", "config",
  /// "start", "source", "tickLength", "command", "ticks", "commands" or "memory". Otherwise it is
  /// empty.
  std::string refused;
  std::optional<Tick> failingTick;
  Failure failure;  ///< The cause as values, if the game failed, crashed or timed out.

  /// Each field's value as JSON, by its path. There are none unless the game has played every tick.
  std::map<std::string, std::string> values;
  std::int64_t ticks = 0;  ///< These three count what was played.
  std::int64_t commands = 0;
  std::int64_t rejected = 0;
  std::uint64_t seed = 0;       ///< The one that the game was started with.
  std::string recordedVersion;  ///< As the file claims it.
  std::string modelVersion;

  [[nodiscard]] bool isOk() const { return verdict == Verdict::Ok; }
};

/// Starts `model` as `options` say, and gives it nothing from the replay but its commands, with
/// their sources and ticks. `reader` must be at its start. Only the file's last hash is
/// compared, so with a hash in every tick this costs little more than the game's steps. A file
/// whose state has the other form of JSON is played a second time, in that form.
///
/// Whatever is wrong with the replay is a verdict. It throws Error if the fault is the caller's,
/// such as a game that does not start. It cannot bound time or memory, or survive a game that
/// ends the process. The `replay` program does all three.
Ruling referee(RecordReader& reader, Model& model, const RefereeOptions& options = {});
/// The same for a .rply file. One that the system cannot read is Unchecked.
Ruling referee(const std::string& path, Model& model, const RefereeOptions& options = {});

}  // namespace replay
