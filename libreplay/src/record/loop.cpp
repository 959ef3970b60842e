#include "record/loop.h"

namespace replay {

std::optional<Error> recordTick(Recorder& recorder, Model& model, const std::vector<Feed*>& feeds) {
  NextTick next(recorder);
  for (Feed* feed : feeds) feed->beforeTick(next);
  const StepOutput& output = recorder.step(model, next.microseconds);
  for (Feed* feed : feeds) feed->afterTick(recorder, output);
  if (output.brokenInvariant.empty()) return std::nullopt;
  return Error(ErrorCode::Diverged, "the game broke an invariant: " + output.brokenInvariant)
      .at(next.tick);
}

std::optional<Error> recordUntil(Tick end, Recorder& recorder, Model& model,
                                 const std::vector<Feed*>& feeds,
                                 const std::function<bool()>& goOn) {
  while ((!goOn || goOn()) && recorder.nextTick() < end) {
    if (std::optional<Error> broken = recordTick(recorder, model, feeds)) return broken;
  }
  return std::nullopt;
}

}  // namespace replay
