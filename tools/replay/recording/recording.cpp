#include "cli/recording/recording.h"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "cli/interrupt.h"
#include "edit/game_clock.h"

namespace replay::cli {

std::optional<Error> Recording::run(Console& console, Tick end) {
  const Interrupt interrupt;
  const Tick first = recorder.nextTick();
  const auto started = std::chrono::steady_clock::now();
  GameClock clock({.model = {.tickRate = header.model.tickRate}});
  std::optional<Error> broken;
  bool hasWarned = false;
  for (Tick tick = first; tick < end && !broken && !Interrupt::wasAsked(); ++tick) {
    std::optional<std::uint32_t> microseconds;
    for (Feed* feed : feeds) feed->beforeTick(recorder, microseconds);
    const StepOutput& output = recorder.step(model, microseconds);
    for (Feed* feed : feeds) feed->afterTick(recorder, output);
    saves.write(header, tick, output);
    const Error* backlog = recorder.backlogCause();
    if (backlog != nullptr && !std::exchange(hasWarned, true)) console.note(backlog->message());
    if (!output.brokenInvariant.empty()) {
      broken = Error(ErrorCode::Diverged,
                     fmt::format("tick {}: the game broke an invariant: {}; the replay ends there, "
                                 "for `replay minimize` to shrink",
                                 tick.value, output.brokenInvariant));
    }
    if (realtime) {
      clock.pass({.microseconds = microseconds});
      std::this_thread::sleep_until(started + clock.now());
    }
    if (realtime || tick.value % 64 == 0) console.progress(tick - first, end - first, "ticks");
  }
  if (recorder.nextTick() > first) {
    for (Feed* feed : feeds) feed->afterLastTick(recorder);
  }
  recorder.finish(model);
  for (const std::string& note : saves.notes()) console.note(note);
  return broken;
}

}  // namespace replay::cli
