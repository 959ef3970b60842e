#include "verify/compare_runs.h"

#include <fmt/format.h>

#include <thread>

#include "core/error_from.h"
#include "core/failure_text.h"
#include "core/floats.h"
#include "core/name_index.h"
#include "sim/states.h"
#include "verify/evidence.h"
#include "verify/rerun.h"
#include "verify/verifier.h"

namespace replay {
namespace {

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
  return difference.isOk() ? resultOf(Verdict::Diverged, {Failure::Kind::NotRepeated}) : difference;
}

class HashedAsJson final : public FilterReader {
 public:
  explicit HashedAsJson(std::unique_ptr<RecordReader> reader)
      : FilterReader(*reader), owned_(std::move(reader)) {
    header_.model.stateSchema = Schema::json();
  }

  const TickRecord* next() override { return original_.next(); }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override { return original_.tickCount(); }

 private:
  std::unique_ptr<RecordReader> owned_;
};

}  // namespace

bool mayDifferOnlyInLayout(const CheckResult& difference, const Header& header) {
  return difference.failure.kind == Failure::Kind::RunHashes && difference.fields.empty() &&
         header.model.stateSchema == Schema::packed();
}

std::unique_ptr<RecordReader> hashedAsJson(std::unique_ptr<RecordReader> reader) {
  return std::make_unique<HashedAsJson>(std::move(reader));
}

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
  const NameIndex channelsOfB(b.channels, &ChannelHash::channel);
  for (const ChannelHash& hash : a.channels) {
    const std::optional<std::size_t> other = channelsOfB.find(hash.channel);
    if (!other || b.channels[*other].value != hash.value) result.channels.push_back(hash.channel);
  }
  const auto [inA, inB] = std::ranges::mismatch(a.rejections, b.rejections, {}, &Rejection::command,
                                                &Rejection::command);
  const bool hasA = inA != a.rejections.end();
  const bool hasB = inB != b.rejections.end();
  if (hasA || hasB) {
    const Rejection& rejection = hasA && (!hasB || inA->command < inB->command) ? *inA : *inB;
    result.failure = {Failure::Kind::RunRejection,
                      {std::to_string(rejection.command), rejection.reason}};
  } else if (a.hash != b.hash) {
    const auto text = [](GameHash hash) {
      return fmt::format("{:016x}", hash.value ^ hash.digest);
    };
    result.failure = {Failure::Kind::RunHashes, {text(a.hash), text(b.hash)}};
  } else if (!result.channels.empty()) {
    result.failure = {Failure::Kind::RunChannel, {result.channels.front()}};
  } else if (a.rejections != b.rejections) {
    result.failure = {Failure::Kind::RunReasons};
  } else {
    result.failure = lostMarker(a.markers, b.markers);
  }
  if (!result.failure) return {};
  result.cause = describe(result.failure);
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
  if (foundNoFault(result.verdict))
    return {.ticks = result.ticks, .complete = result.complete, .rollbacks = result.rollbacks};
  if (!snapshot || result.fieldsTick) return result;
  CheckResult difference = explain(*snapshot, reference, referenceBuild, withoutRollbacks(options));
  result.cause = std::move(difference.cause);
  result.failure = std::move(difference.failure);
  result.fields = std::move(difference.fields);
  result.fieldsTick = snapshot->tick;
  return result;
}

CheckResult compareBuilds(RecordReader& reader, const ModelFactory& tested, const Build& other,
                          const PlaybackOptions& options) {
  std::unique_ptr<RecordReader> reference;
  {
    const auto model = other.model.create();
    Rerun rerun(reader, *model, {options});
    reference = scratchCopyOf(rerun);
    if (!rerun.crash.isOk()) {
      addContext(rerun.crash, Remedy::OtherBuild);
      return withEvidence(rerun.crash, *reference);
    }
  }
  CheckResult result = compareRuns(*reference, other, tested, options);
  if (result.verdict != Verdict::Diverged) return result;
  if (mayDifferOnlyInLayout(result, reader.header())) {
    rewound(*reference);
    return compareBuilds(*hashedAsJson(std::move(reference)), tested, other, options);
  }
  result.comparesBuilds = true;
  // The failure holds both builds' hashes, so it changes if either differs from itself.
  const CheckResult again = compareRuns(*reference, other, tested, options);
  if (again.failingTick != result.failingTick || again.failure != result.failure ||
      again.fields.listed != result.fields.listed ||
      result.failure.kind == Failure::Kind::NotRepeated) {
    result.cause =
        "the game is nondeterministic: a build differs from itself. In one run " + result.cause;
    result.divergence = Divergence::Nondeterministic;
    return result;
  }
  addContext(result, "the two builds differ");
  result.divergence = Divergence::BetweenBuilds;
  return result;
}

}  // namespace replay
