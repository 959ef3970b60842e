#pragma once

#include "check/finding.h"
#include "replay/playback.h"

namespace replay {

struct Verification {
  Verdict verdict = Verdict::Ok;
  std::string cause;
  std::int64_t ticks = 0;  ///< In the replay.
  bool complete = true;
  std::int64_t hashesChecked = 0;
  std::optional<Tick> lastAgreeingTick;
  /// Where it diverged, failed, crashed or timed out; nothing if that was before the first tick.
  std::optional<Tick> failingTick;
  std::vector<ShownCommand> commandsAround;
  /// At the first keyframe from the divergence on: `a` is the recording's, and `b` the model's.
  FieldDifferences fields;
  std::optional<Tick> fieldsTick;
  /// The fields are from two builds at the failing tick itself: `a` is the other build's.
  bool betweenBuilds = false;
  /// The keyframe that the failing run started from, if it did not start from the start.
  std::optional<Tick> fromKeyframe;

  [[nodiscard]] Finding finding() const { return {verdict, cause, failingTick, fields}; }
};

auto partsOf(Is<Verification> auto& it) {
  return std::tie(it.verdict, it.cause, it.ticks, it.complete, it.hashesChecked,
                  it.lastAgreeingTick, it.failingTick, it.commandsAround, it.fields, it.fieldsTick,
                  it.betweenBuilds, it.fromKeyframe);
}

/// Re-simulates from the start, and reads on to the end whatever happens, since damage outranks
/// every other verdict. Failures of the file and of the model are results.
/// `onDivergence` hears of one at once, before the model is driven on to the next keyframe.
Verification verify(RecordReader& reader, Model& model, const PlaybackOptions& options = {},
                    const std::function<void(const Verification&)>& onDivergence = {});

/// For a failure that was found by other means: reads the replay for all the rest, taking the
/// hashes before the failing tick to have agreed.
Verification verificationOf(Finding failure, RecordReader& reader);

/// For a run in which nothing failed: Ok, unless the replay has no hashes or is cut off.
void settleVerdict(Verification& result);

/// The result for a replay that could not be opened, or for which there is no model.
Verification unverifiable(Verdict verdict, const Error& error);

}  // namespace replay
