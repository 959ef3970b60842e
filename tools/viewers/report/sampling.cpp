#include "report/sampling.h"

#include <bit>
#include <cmath>

namespace replay::report {

Sampling::Sampling(Tick first, Tick last, std::vector<Tick> foci)
    : first_(first), last_(last), foci_(std::move(foci)) {
  constexpr std::int64_t mostSamples = 4096;
  thinTo(mostSamples);
}

Tick Sampling::nextWanted(Tick tick) const {
  Tick next = std::min(last_, tick + (step() - (tick - first_) % step()) % step());
  const std::int64_t radius =
      stride_ > spacing_ ? std::min(radius_, (last_ - first_) / stride_ / 4) : radius_;
  for (const Tick focus : foci_) {
    // The tick before a focus is always kept, as it shows what the focus changed.
    const Tick from = focus - std::max<std::int64_t>(radius, 1);
    if (tick <= focus + radius) next = std::min(next, std::max(tick, from));
  }
  return next;
}

bool Sampling::wants(Tick tick, bool isAtKeyframe) {
  const bool isSpacedKeyframe =
      isAtKeyframe &&
      (!lastKeyframe_ || (*lastKeyframe_ - first_) / step() != (tick - first_) / step());
  if (isAtKeyframe) lastKeyframe_ = tick;
  return isSpacedKeyframe || nextWanted(tick) == tick;
}

std::vector<std::size_t> Sampling::wantedOf(std::span<const Sample> samples) const {
  Sampling again(first_, last_, foci_);
  again.spacing_ = spacing_;
  again.radius_ = radius_;
  std::vector<std::size_t> kept;
  for (std::size_t position = 0; position < samples.size(); ++position) {
    const Sample& sample = samples[position];
    if (sample.origin == Origin::Model && distrustedFrom_ && sample.tick >= *distrustedFrom_)
      continue;
    if (again.wants(sample.tick, sample.isAtKeyframe)) kept.push_back(position);
  }
  if (!mostKept_ || kept.size() <= *mostKept_) return kept;
  std::ranges::stable_sort(kept, {}, [&](std::size_t position) {
    std::int64_t distance = INT64_MAX;
    for (const Tick focus : foci_)
      distance = std::min(distance, std::abs(samples[position].tick - focus));
    return distance;
  });
  kept.resize(*mostKept_);
  std::ranges::sort(kept);
  return kept;
}

void Sampling::pace(const Sample& sample, std::string_view text, std::size_t budget) {
  const std::int64_t offset = sample.tick - first_;
  // The samples around a focus say nothing about the rest of the replay.
  if (offset % step() != 0 && !sample.isAtKeyframe) return;
  const double added = sizes_.estimate(text);
  openStepBytes_ += added;
  allBytes_ += added;
  if (offset / step() == (stepStart_ - first_) / step()) return;
  stepStart_ = sample.tick;
  stepBytes_ = {stepBytes_.back(), std::exchange(openStepBytes_, 0)};
  const auto strideFor = [&](double bytes) {
    const double ticks = static_cast<double>(last_ - first_) *
                         std::min(bytes / static_cast<double>(budget + 1), 1.0);
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(std::ceil(ticks))));
  };
  // A single busy step, such as a new level, must not leave a gap after it.
  const auto [least, most] = std::ranges::minmax(stepBytes_);
  // Nor must a busy stretch, while quiet ones have left enough of the budget over.
  const double played = static_cast<double>(offset) / static_cast<double>(last_ - first_);
  const bool hasRoom = allBytes_ <= static_cast<double>(budget) * (played + 1.0 / 32);
  stride_ = std::min(std::clamp(stride_, strideFor(least), strideFor(most)),
                     hasRoom ? stride_ : 4 * step());
  hasSkipped_ = hasSkipped_ || stride_ > spacing_;
}

std::size_t Sampling::expectedBytes() const {
  const std::int64_t steps = (last_ - first_) / step() + 1;
  return static_cast<std::size_t>(stepBytes_.back() * static_cast<double>(steps));
}

bool Sampling::thinToFit(std::span<const Sample> samples, std::size_t bytes, std::size_t budget) {
  const std::uint64_t count = wantedOf(samples).size();
  if (!thin()) return false;
  // Samples that are farther apart are no smaller, so no more than this many can fit.
  const std::uint64_t most = count * budget / bytes;
  while (evenCount() > 1 && wantedOf(samples).size() > most) thin();
  return true;
}

bool Sampling::thin() {
  if (evenCount() <= 1) {
    constexpr std::size_t handful = 8;
    if (mostKept_ == 0U) return false;
    mostKept_ = mostKept_.value_or(handful) - 1;
    return true;
  }
  spacing_ *= 2;
  radius_ = std::min(radius_, evenCount() / 4);
  return true;
}

void Sampling::thinTo(std::int64_t count) {
  while (evenCount() > std::max<std::int64_t>(count, 1)) thin();
}

void Sampling::write(JsonWriter& out, std::span<const Sample> samples,
                     std::span<const std::size_t> kept) const {
  std::string origins;
  const std::int64_t mean = (last_ - first_) / std::max<std::int64_t>(std::ssize(kept), 1);
  out.member("spacing", hasSkipped_ ? std::max(spacing_, mean + 1) : spacing_)
      .key("ticks")
      .beginArray();
  for (const std::size_t position : kept) {
    out.value(samples[position].tick);
    origins += static_cast<char>(samples[position].origin);
  }
  out.endArray().member("origins", origins);
}

}  // namespace replay::report
