#pragma once

// Plays a replay on a game, and checks that the game still does what was recorded.

#include <string>
#include <string_view>
#include <vector>

#include "replay/diff.h"
#include "replay/failure.h"
#include "replay/message.h"
#include "replay/playback.h"

namespace replay {

/// Where several verdicts apply, the one listed first is given. Diverged, Failed, Crashed and
/// Timeout rank equally: the one that happens first in the run is given.
enum class Verdict {
  Corrupt,       ///< The replay is damaged, or is none.
  Incompatible,  ///< The model cannot play this replay.
  Diverged,      ///< The game contradicts something that it gave when it was recorded.
  Failed,        ///< The game reported a broken invariant.
  Crashed,       ///< The game threw an exception, or its process died.
  Timeout,       ///< A game in another process did not answer in time.
  Unchecked,     ///< Nothing differs, but the file or a part of it could not be compared.
  Incomplete,    ///< All that is there agrees, but the replay is cut off.
  Ok,            ///< All that the game gave when it was recorded was compared, and agreed.
};

/// "corrupt", "incompatible" and so on.
std::string_view nameOf(Verdict verdict);

/// What differs, where the verdict is Diverged.
enum class Divergence {
  FromRecording,     ///< The hashes, rejections, markers or tick rate are not the recorded ones.
  KeyframeOnly,      ///< No hash has differed, but the state is not the keyframe's or history's.
  Nondeterministic,  ///< Two runs of the same game differ from each other.
  BetweenBuilds,     ///< Two builds of the game differ from each other.
  ByRollbacks,       ///< The game plays differently with rollbacks than without.
  ByAi,              ///< An AI changed the game's state while the replay was recorded.
};

/// What a check of one replay has found.
struct CheckResult {
  Verdict verdict = Verdict::Ok;
  Message cause;  ///< Empty if the verdict is Ok.
  /// Where the game diverged, failed, crashed or timed out. Empty if that was at no tick.
  std::optional<Tick> failingTick;
  Divergence divergence = Divergence::FromRecording;

  /// How the state differs at fieldsTick: `a` is the expected value, and `b` the game's. That is
  /// the first tick that differs if the replay has history, even one that has no hash. Otherwise it
  /// is the first keyframe from failingTick on.
  FieldDifferences fields;
  std::optional<Tick> fieldsTick;
  std::vector<ShownCommand> commandsAround;  ///< A few before and after failingTick.
  std::optional<Tick> lastAgreeingTick;      ///< The last hash that agreed before failingTick.
  std::optional<Tick> agreesAgainTick;       ///< The first hash that agreed after failingTick.

  std::int64_t ticks = 0;  ///< In the replay.
  bool complete = true;    ///< False if the replay is cut off.
  std::int64_t hashesChecked = 0;
  std::int64_t keyframesChecked = 0;
  std::int64_t keyframesSkipped = 0;  ///< Those that the game no longer shows in that form.
  /// Hash channels in the replay that something other than the game gave.
  std::vector<std::string> uncheckedChannels;
  /// Sentences that help to explain the verdict.
  std::vector<Message> notes;

  /// If the fields are those of a later keyframe: what the game wrote at failingTick, likeliest
  /// cause first. `a` is the value before, and `b` after. They are a lead, and no proven
  /// difference.
  FieldDifferences suspects;
  std::vector<std::string> channels;  ///< The game's own hash channels that differ at failingTick.
  Failure failure;  ///< The cause as values, if the game diverged, failed, crashed or timed out.
  bool comparesBuilds = false;  ///< The fields are those of two builds, and not of the recording.

  std::int64_t ticksWithRollbacks = 0;  ///< The ticks that have discarded plays before them.
  std::int64_t rollbacks = 0;           ///< The loads that this run has made.
  /// If the game failed in a discarded play: that play's tick. The play came before failingTick.
  std::optional<Tick> discardedTick;

  [[nodiscard]] bool isOk() const { return verdict == Verdict::Ok; }
};

/// The verdict, its cause and the first differing fields, as lines for a test's failure message.
std::string describe(const CheckResult& result);

struct VerifyOptions {
  PlaybackOptions playback;
  /// Every keyframe is compared with the game's state. This also loads each one's save afterwards,
  /// and checks that it gives that state.
  bool everyKeyframe = false;
};

/// Starts `model`, and plays the whole replay on it in this process. `reader` must be at its start.
/// That costs a step and a hash for each tick, and a view for each keyframe or tick of history, in
/// bounded memory. After a divergence, a reader that
/// can seek is played once more, to tell a changed game from one that is not deterministic, and to
/// find the suspects. If it holds rollbacks, it is also played with them, or without. With
/// ByRollbacks, `a` in the fields is then from the run without.
///
/// It does not throw for a damaged replay or for an exception from the model: those are verdicts.
/// A model that hangs or ends the process does so here too, and it finds what earlier games left in
/// this process. The `replay` program guards against both with a new process for each replay.
CheckResult verify(RecordReader& reader, Model& model, const VerifyOptions& options = {});
/// The same for a .rply file. One that the system cannot open is Unchecked.
CheckResult verify(const std::string& path, Model& model, const VerifyOptions& options = {});

}  // namespace replay
