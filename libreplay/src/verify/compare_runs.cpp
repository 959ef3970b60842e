#include "verify/compare_runs.h"

#include <fmt/format.h>

#include <thread>

#include "core/error_from.h"
#include "core/floats.h"
#include "core/remedies.h"
#include "sim/states.h"
#include "verify/evidence.h"
#include "verify/rerun.h"
#include "verify/verifier.h"

namespace replay {
namespace {

constexpr std::string_view buildDiffersFromItself =
    "the game is nondeterministic: a build differs from itself. In one run ";

constexpr std::string_view notRepeated = "the runs differed, but did not when they were repeated";

/// Plays the reference build again, for its state at the divergent tick. A build that is not
/// deterministic may agree with `tested` this time, so it gets several tries. The last waits for a
/// clock of whole seconds to move on.
CheckResult explain(const Snapshot& tested, RecordReader& reference, const Build& build,
                    const PlaybackOptions& options) {
  constexpr int tries = 6;
  CheckResult difference;
  errorFrom([&] {
    for (int attempt = 1; attempt <= tries && difference.isOk(); ++attempt) {
      if (attempt == tries) std::this_thread::sleep_for(std::chrono::seconds(1));
      const auto model = (attempt % 2 == 1 ? build.model : build.inNewProcess).create();
      difference =
          differenceOf(Snapshot::at(tested.tick, rewound(reference), *model, options), tested);
    }
  });
  if (difference.isOk()) difference.cause = notRepeated;
  return difference;
}

}  // namespace

Snapshot Snapshot::of(Simulation& simulation) {
  Model& model = simulation.model();
  return {simulation.tick(),
          simulation.gameHash(),
          simulation.output().rejections,
          viewOf(model),
          model.info().stateSchema,
          simulation.output().hashes,
          simulation.output().markers};
}

Snapshot Snapshot::at(Tick tick, RecordReader& reader, Model& model,
                      const PlaybackOptions& options) {
  Simulation simulation(reader, model);
  simulation.start(options);
  while (simulation.tick() < tick && simulation.step(tick) != nullptr) simulation.hash();
  return of(simulation);
}

CheckResult differenceOf(const Snapshot& a, const Snapshot& b) {
  CheckResult result{.verdict = Verdict::Diverged, .failingTick = b.tick, .fieldsTick = b.tick};
  for (const ChannelHash& hash : a.channels) {
    const auto other = std::ranges::find(b.channels, hash.channel, &ChannelHash::channel);
    if (other == b.channels.end() || other->value != hash.value)
      result.channels.push_back(hash.channel);
  }
  const auto [inA, inB] = std::ranges::mismatch(a.rejections, b.rejections, {}, &Rejection::command,
                                                &Rejection::command);
  const bool hasA = inA != a.rejections.end();
  const bool hasB = inB != b.rejections.end();
  if (hasA || hasB) {
    const Rejection& rejection = hasA && (!hasB || inA->command < inB->command) ? *inA : *inB;
    result.cause = fmt::format("command {} is rejected on one side only ({})", rejection.command,
                               rejection.reason);
  } else if (a.hash != b.hash) {
    result.cause = fmt::format("the hashes are {:016x} and {:016x}", a.hash.value ^ a.hash.digest,
                               b.hash.value ^ b.hash.digest);
  } else if (!result.channels.empty()) {
    result.cause = fmt::format("the hashes of {} differ", result.channels.front());
  } else if (a.rejections != b.rejections) {
    result.cause = "a command is rejected for different reasons";
  } else if (auto lost = lostMarker(a.markers, b.markers)) {
    result.cause = std::move(*lost);
  } else {
    return {};
  }
  if ((a.hash == b.hash && result.channels.empty()) || !a.view || !b.view) return result;
  result.fields = explainDifference({a.schema, *a.view}, {b.schema, *b.view});
  if (result.fields.empty()) {
    result.cause += ", yet the states look equal: one hashes something that it does not show";
  }
  return result;
}

CheckResult compareRuns(RecordReader& reference, const Build& referenceBuild,
                        const ModelFactory& tested, const PlaybackOptions& options, int games) {
  std::optional<Snapshot> snapshot;
  const auto takeSnapshot = [&](const CheckResult& /*soFar*/, Simulation& simulation) {
    if (!simulation.isAhead()) snapshot = Snapshot::of(simulation);
    return false;
  };
  const auto play = [&](Tick pauseAt) {
    const auto model = tested.create();
    CheckResult result;
    for (int game = 0; game < games && foundNoFault(result.verdict); ++game) {
      result =
          verifyOnce(rewound(reference), *model, {options},
                     {.pauseAt = pauseAt, .ignoresInvariants = true, .onDivergence = takeSnapshot});
    }
    return result;
  };
  CheckResult result = play(never);
  // A model in another process has already gone past the divergent tick, so it is played again. If
  // it then diverges earlier, a third run pauses at every tick.
  for (const Tick pauseAt : {result.failingTick.value_or(never), Tick{INT64_MIN}}) {
    if (result.verdict != Verdict::Diverged || snapshot || result.fieldsTick) break;
    if (CheckResult again = play(pauseAt); again.verdict == Verdict::Diverged) result = again;
  }
  if (result.verdict == Verdict::Unchecked && result.hashesChecked > 0) return result;
  if (foundNoFault(result.verdict)) return {.ticks = result.ticks, .complete = result.complete};
  if (!snapshot || result.fieldsTick) return result;
  CheckResult difference = explain(*snapshot, reference, referenceBuild, options);
  result.cause = std::move(difference.cause);
  result.fields = std::move(difference.fields);
  result.fieldsTick = snapshot->tick;
  return result;
}

bool isAboutTwoBuilds(const CheckResult& result) {
  return result.divergence == Divergence::BetweenBuilds ||
         result.cause.starts_with(buildDiffersFromItself);
}

CheckResult compareBuilds(RecordReader& reader, const ModelFactory& tested, const Build& other,
                          const PlaybackOptions& options) {
  std::unique_ptr<RecordReader> reference;
  {
    const auto model = other.model.create();
    Rerun rerun(reader, *model, {options});
    reference = scratchCopyOf(rerun);
    if (!rerun.crash.isOk()) {
      rerun.crash.cause.insert(0, fmt::format("{}: ", remedy::otherBuild));
      return withEvidence(rerun.crash, *reference);
    }
  }
  CheckResult result = compareRuns(*reference, other, tested, options);
  if (result.verdict != Verdict::Diverged) return result;
  // The cause holds both builds' hashes, so it changes if either differs from itself.
  const CheckResult again = compareRuns(*reference, other, tested, options);
  if (headlineOf(again) != headlineOf(result) || again.fields.listed != result.fields.listed ||
      result.cause == notRepeated) {
    result.cause.insert(0, buildDiffersFromItself);
    result.divergence = Divergence::Nondeterministic;
    return result;
  }
  result.cause.insert(0, "the two builds differ: ");
  result.divergence = Divergence::BetweenBuilds;
  return result;
}

}  // namespace replay
