#include "search/trial.h"

#include <bit>
#include <utility>

#include "verify/compare_runs.h"
#include "verify/rerun.h"

namespace replay {
namespace {

constexpr std::size_t mostKeyframeBytes = std::size_t{128} << 20;
constexpr std::int64_t keyframesPerCandidate = 16;

/// A power of two, so that keyframes stay useful as candidates get shorter.
std::int64_t keyframeIntervalFor(const Candidate& candidate) {
  constexpr std::int64_t least = 64;
  return static_cast<std::int64_t>(
      std::bit_ceil<std::uint64_t>(std::max(least, candidate.ticks / keyframesPerCandidate)));
}

std::uint64_t mixed(std::uint64_t digest, std::uint64_t word) {
  digest = (digest ^ word) * 0x9e3779b97f4a7c15;
  return (digest ^ digest >> 32) * 0xd6e8feb86659fd93 + 1;
}

/// For each place where a keyframe is taken, a digest of that place and of the commands before it.
std::vector<std::uint64_t> keyframeDigestsOf(const Candidate& candidate) {
  std::vector<std::uint64_t> digests;
  std::uint64_t digest = 0;
  auto pick = candidate.picks.begin();
  for (std::int64_t offset = 0; offset < candidate.ticks;
       offset += keyframeIntervalFor(candidate)) {
    for (; pick != candidate.picks.end() && pick->offset < offset; ++pick) {
      digest = mixed(digest, std::bit_cast<std::uint64_t>(*pick));
    }
    digests.push_back(mixed(digest, ~offset));
  }
  return digests;
}

}  // namespace

CheckResult Trial::run(const Candidate& candidate, TrialMode mode) {
  for (std::int64_t stage = 1; mode == TrialMode::InStages && stage <= keyframesPerCandidate;
       ++stage) {
    Candidate beginning = candidate;
    cutTo(beginning, (candidate.ticks - 1) * stage / keyframesPerCandidate);
    play(beginning, canLoad_);
  }
  return play(candidate, mode != TrialMode::FromStart && canLoad_);
}

Trial::Start Trial::latestStart(std::span<const std::uint64_t> digests) const {
  for (std::size_t index = digests.size(); index-- > 1;) {
    if (const auto found = keyframes_.find(digests[index]); found != keyframes_.end())
      return found->second;
  }
  return {};
}

CheckResult Trial::play(const Candidate& candidate, bool useKeyframes) {
  if (!tested_) tested_ = factory_.create();
  // A keyframe lacks what earlier rollbacks have left behind.
  useKeyframes = useKeyframes && tested_->loadsExactly() && options_.rollbacks == Rollbacks::None;
  const auto digests = useKeyframes ? keyframeDigestsOf(candidate) : std::vector<std::uint64_t>();
  const Start start = latestStart(digests);
  try {
    CheckResult result = playFrom(start, candidate, digests);
    if (isCrashOrHang(result.verdict)) tested_.reset();
    requirePlayable(result);
    if (mayDifferOnlyInLayout(result, script_.header()) && !std::exchange(hashesAsJson_, true))
      return play(candidate, useKeyframes);
    return result;
  } catch (const Error& error) {
    if (start.offset == 0 || error.code() != ErrorCode::Incompatible) throw;
    canLoad_ = false;
    return play(candidate, false);
  }
}

CheckResult Trial::playFrom(const Start& start, const Candidate& candidate,
                            std::span<const std::uint64_t> digests) {
  const auto open = [&](const std::optional<Buffer>& save) {
    std::unique_ptr<RecordReader> input = script_.open(candidate, start.offset, save);
    return hashesAsJson_ ? hashedAsJson(std::move(input)) : std::move(input);
  };
  const auto testedInput = open(start.tested);
  const auto otherInput = otherBuild_ != nullptr ? open(start.other) : nullptr;
  std::optional<Rerun> expected;
  if (otherBuild_ != nullptr)
    expected.emplace(*otherInput, *otherBuild_, RerunOptions{withoutRollbacks(options_)});
  Simulation simulation(*testedInput, *tested_);
  Comparison comparison;
  const std::int64_t interval = keyframeIntervalFor(candidate);
  try {
    simulation.start(options_);
    for (std::int64_t offset = start.offset; offset < candidate.ticks; ++offset) {
      if (!digests.empty() && offset % interval == 0 && offset > start.offset) {
        keepKeyframe(digests[offset / interval], offset);
      }
      const Tick tick = script_.header().firstTick + offset;
      const Tick beforeNextKeyframe = tick + (interval - 1 - offset % interval);
      simulation.step(beforeNextKeyframe);
      simulation.hash();  // A game may crash in it.
      if (expected) {
        expected->pauseAt = beforeNextKeyframe;
        const TickRecord* record = expected->next();
        if (!expected->crash.isOk()) return expected->crash;
        comparison.check(*record, simulation);
      }
      if (comparison.hasDiverged()) {
        // A model in another process has gone past the tick, so both are played to it again.
        return differenceOf(
            Snapshot::at(tick, *open(start.other), *otherBuild_, withoutRollbacks(options_)),
            Snapshot::at(tick, *open(start.tested), *tested_, options_));
      }
      if (!simulation.output().brokenInvariant.empty() && !ignoresInvariants_)
        return brokenInvariantIn(simulation);
    }
  } catch (...) {
    return caughtModelFailure(simulation);
  }
  return {};
}

void Trial::keepKeyframe(std::uint64_t digest, std::int64_t offset) {
  Start start{offset, tested_->save(), otherBuild_ != nullptr ? otherBuild_->save() : Buffer()};
  if (!start.tested || !start.other) return;
  const std::size_t size = sizeof start + start.tested->size() + start.other->size();
  if (!keyframes_.emplace(digest, std::move(start)).second) return;
  oldestFirst_.emplace_back(digest, size);
  for (keyframeBytes_ += size; keyframeBytes_ > mostKeyframeBytes; oldestFirst_.pop_front()) {
    keyframes_.erase(oldestFirst_.front().first);
    keyframeBytes_ -= oldestFirst_.front().second;
  }
}

}  // namespace replay
