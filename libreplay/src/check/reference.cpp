#include "check/reference.h"

#include <thread>

#include "check/watched_model.h"

namespace replay {

Finding Reference::record() {
  const Outcome outcome = runIsolated({.timeout = subject_.timeout}, [&](Pulse& pulse) {
    const auto reader = subject_.open();
    const auto model = createWatched(model_, pulse);
    Stepper stepper(*reader, *model, subject_.playback);
    Trace trace;
    while (stepper.step(never) != nullptr) trace.push_back(stepper.digest());
    return pack(trace);
  });
  if (!outcome.error) trace_ = unpack<Trace>(outcome.bytes);
  return failureIn(outcome);
}

Finding Reference::compare(const ModelFactory& other) const {
  return compare([&](Pulse& pulse, const Play& play) { play(*createWatched(other, pulse)); });
}

Finding Reference::compare(const Contender& contender) const {
  Outcome outcome = departureOf(contender, never);
  if (outcome.bytes.empty()) return failureIn(outcome);
  auto departure = unpack<Snapshot>(outcome.bytes);
  // A flaky model may depart earlier each time; one that is never run ahead can always be asked.
  for (const Tick goal : {departure.tick, Tick{INT64_MIN}}) {
    if (!departure.wasAhead) break;
    outcome = departureOf(contender, goal);
    if (!outcome.bytes.empty()) departure = unpack<Snapshot>(outcome.bytes);
  }
  return explain(departure);
}

/// The bytes are a snapshot, or empty if it keeps to the trace.
Outcome Reference::departureOf(const Contender& contender, Tick goal) const {
  return runIsolated({.timeout = subject_.timeout}, [&](Pulse& pulse) {
    Buffer departure;
    contender(pulse, [&](Model& model) {
      const auto reader = subject_.open();
      Stepper stepper(*reader, model, subject_.playback);
      for (const std::uint64_t expected : trace_) {
        if (stepper.step(goal) == nullptr) break;
        if (stepper.digest() == expected) continue;
        departure = pack(stepper.snapshot());
        return true;
      }
      return false;
    });
    return departure;
  });
}

/// The reference is run again for its view. If it is the flaky one, it may now side with the
/// contender, and is given more chances; the last after a coarse clock has moved on.
Finding Reference::explain(const Snapshot& departure) const {
  constexpr int attempts = 6;
  for (int attempt = 1; attempt <= attempts; ++attempt) {
    if (attempt == attempts) std::this_thread::sleep_for(std::chrono::seconds(1));
    const Outcome outcome = runIsolated({.timeout = subject_.timeout}, [&](Pulse& pulse) {
      const auto reader = subject_.open();
      const auto model = createWatched(model_, pulse);
      Stepper stepper(*reader, *model, subject_.playback);
      stepper.stepTo(departure.tick);
      return pack(stepper.snapshot());
    });
    if (outcome.error) break;
    Finding finding = differenceOf(unpack<Snapshot>(outcome.bytes), departure);
    if (!finding.isOk()) return finding;
  }
  return {Verdict::Diverged, "the runs differed, but did not when they were repeated",
          departure.tick};
}

}  // namespace replay
