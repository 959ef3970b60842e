#pragma once

#include "edit/command_diff.h"
#include "replay/model.h"
#include "replay/playback.h"

namespace replay {

/// What explains that two replays part.
enum class SplitCause {
  None,        ///< They do not, on the ticks that both have.
  Setup,       ///< Another model, content, seed, config or start state.
  Inputs,      ///< Other commands or tick lengths, no later than the states part.
  Simulation,  ///< The same inputs gave another result.
};

/// Only the ticks that both replays have are compared, and only hashes and keyframes that both have
/// at the same tick: how often those are stored is a matter of encoding.
struct ReplayDiff {
  FieldDifferences header;  ///< With `ticks`, `sources` and trailing attachments.
  CommandDifferences commands;
  FieldDifferences notes;  ///< Rejections, markers, tick lengths and attachments.

  std::optional<Tick> firstCommandTick;
  std::optional<Tick> firstStateTick;
  std::optional<Tick> lastAgreeingTick;
  std::int64_t hashesCompared = 0;  ///< Up to firstStateTick.
  SplitCause cause = SplitCause::None;

  FieldDifferences fields;  ///< Of the state, at fieldsTick.
  std::optional<Tick> fieldsTick;

  [[nodiscard]] bool equal() const {
    return header.empty() && commands.total == 0 && notes.empty() && !firstStateTick;
  }
};

/// Reads both to their ends. The fields are those of the next keyframe that both have.
ReplayDiff diffReplays(RecordReader& a, RecordReader& b);

/// Replaces the fields with those at firstStateTick, by re-simulating both replays, which must be
/// able to seek. Throws Error, and leaves `diff` as it was, if the model does not reproduce them.
void findExactFields(ReplayDiff& diff, RecordReader& a, RecordReader& b, Model& model,
                     const PlaybackOptions& options);

}  // namespace replay
