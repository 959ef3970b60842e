#include "check/trial.h"

#include <bit>

#include "check/watched_model.h"

namespace replay {
namespace {

constexpr std::size_t mostKeyframeBytes = std::size_t{128} << 20;

/// A power of two, so that keyframes stay of use as candidates get shorter.
std::int64_t strideFor(std::int64_t ticks) {
  constexpr std::int64_t keyframes = 16;
  constexpr std::int64_t least = 64;
  return static_cast<std::int64_t>(
      std::bit_ceil<std::uint64_t>(std::max(least, ticks / keyframes)));
}

std::uint64_t mixed(std::uint64_t digest, std::uint64_t word) {
  digest = (digest ^ word) * 0x9e3779b97f4a7c15;
  return (digest ^ digest >> 32) * 0xd6e8feb86659fd93 + 1;
}

/// For each multiple of `stride` inside the candidate, a digest of that offset and what precedes.
std::vector<std::uint64_t> pastsOf(const Candidate& candidate, std::int64_t stride) {
  std::vector<std::uint64_t> pasts;
  std::uint64_t digest = 0;
  auto pick = candidate.picks.begin();
  for (std::int64_t offset = 0; offset < candidate.ticks; offset += stride) {
    for (; pick != candidate.picks.end() && pick->offset < offset; ++pick) {
      digest = mixed(digest, std::bit_cast<std::uint64_t>(*pick));
    }
    pasts.push_back(mixed(digest, ~offset));
  }
  return pasts;
}

}  // namespace

struct Trial::Side {
  Side(std::unique_ptr<RecordReader> given, Model& model, bool forceModel)
      : reader(std::move(given)), stepper(*reader, model, {.forceModel = forceModel}) {}

  std::unique_ptr<RecordReader> reader;
  Stepper stepper;
};

Finding Trial::run(const Candidate& candidate, bool useKeyframes) try {
  if (instances_.empty()) {
    instances_.push_back(createWatched(models_.model, pulse_));
    if (models_.against) instances_.push_back(createWatched(*models_.against, pulse_));
  }
  return play(candidate, useKeyframes && canLoad_);
} catch (const Error&) {
  instances_.clear();
  throw;
}

std::vector<std::unique_ptr<Trial::Side>> Trial::begin(const Candidate& candidate,
                                                       const Start& start) {
  std::vector<std::unique_ptr<Side>> sides;
  for (std::size_t side = 0; side < instances_.size(); ++side) {
    const Buffer* save = start.saves.empty() ? nullptr : &start.saves[side];
    sides.push_back(std::make_unique<Side>(script_.open(candidate, start.offset, save),
                                           *instances_[side], models_.forceModel));
  }
  return sides;
}

Finding Trial::play(const Candidate& candidate, bool useKeyframes) {
  const std::int64_t stride = strideFor(candidate.ticks);
  const std::vector<std::uint64_t> pasts = pastsOf(candidate, stride);
  Start start;
  for (std::size_t index = pasts.size(); useKeyframes && start.offset == 0 && index-- > 1;) {
    const auto found = keyframes_.find(pasts[index]);
    if (found != keyframes_.end())
      start = {static_cast<std::int64_t>(index) * stride, found->second};
  }
  std::vector<std::unique_ptr<Side>> sides;
  try {
    sides = begin(candidate, start);
  } catch (const Error& error) {
    if (start.offset == 0 || error.code() != ErrorCode::Incompatible) throw;
    canLoad_ = false;
    return play(candidate, false);
  }
  Stepper& tested = sides.front()->stepper;
  Stepper& other = sides.back()->stepper;
  for (std::int64_t offset = start.offset; offset < candidate.ticks; ++offset) {
    if (useKeyframes && offset % stride == 0 && offset > start.offset)
      remember(pasts[offset / stride]);
    const Tick tick = script_.header().firstTick + offset;
    const Tick goal = tick + (stride - 1 - offset % stride);
    for (const auto& side : sides) side->stepper.step(goal);
    if (tested.digest() != other.digest()) return explain(candidate, start, tick);
    const std::string& broken = tested.output().brokenInvariant;
    if (!broken.empty()) return {Verdict::Failed, broken, tick};
  }
  return {};
}

/// A model may have run past the tick, so both are brought to it again.
Finding Trial::explain(const Candidate& candidate, const Start& start, Tick tick) {
  const auto sides = begin(candidate, start);
  for (const auto& side : sides) side->stepper.stepTo(tick);
  return differenceOf(sides.back()->stepper.snapshot(), sides.front()->stepper.snapshot());
}

void Trial::remember(std::uint64_t past) {
  Saves saves;
  for (const auto& instance : instances_) {
    std::optional<Buffer> save = instance->save();
    if (!save) return;
    saves.push_back(std::move(*save));
  }
  const auto sizeOf = [](const Saves& all) { return all.front().size() * all.size() + 100; };
  const std::size_t size = sizeOf(saves);
  if (!keyframes_.emplace(past, std::move(saves)).second) return;
  oldestFirst_.push_back(past);
  for (keyframeBytes_ += size; keyframeBytes_ > mostKeyframeBytes; oldestFirst_.pop_front()) {
    keyframeBytes_ -= sizeOf(keyframes_.extract(oldestFirst_.front()).mapped());
  }
}

}  // namespace replay
