#pragma once

#include "core/commands.h"
#include "core/compare.h"
#include "replay/error.h"
#include "replay/playback.h"

namespace replay {

/// Of those that apply, the first wins; but of the four from Diverged on, the first in the run.
enum class Verdict {
  Corrupt,
  Incompatible,
  Diverged,
  Failed,  ///< The model reported a broken invariant.
  Crashed,
  Timeout,
  Unchecked,  ///< There was no hash to compare.
  Incomplete,
  Ok,
};

std::string_view nameOf(Verdict verdict);

struct Verification {
  Verdict verdict = Verdict::Ok;
  std::string cause;
  std::int64_t ticks = 0;  ///< In the replay.
  bool complete = true;
  std::int64_t hashesChecked = 0;
  std::optional<Tick> lastAgreeingTick;
  /// Where it diverged, failed, crashed or timed out; nothing if that was before the first tick.
  std::optional<Tick> failingTick;
  std::vector<KeptCommand> commandsAround;
  /// At the first keyframe from the divergence on: `a` is the recording's, and `b` the model's.
  FieldDifferences fields;
  std::optional<Tick> fieldsTick;
};

/// Re-simulates from the start, and reads on to the end whatever happens, since damage outranks
/// every other verdict. Failures of the file and of the model are results.
Verification verify(RecordReader& reader, Model& model, const PlaybackOptions& options = {});

/// The result for a replay that could not be opened, or for which there is no model.
Verification unverifiable(Verdict verdict, const Error& error);

}  // namespace replay
