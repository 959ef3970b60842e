#include "report/sampling.h"

namespace replay::report {

Sampling::Sampling(Tick first, Tick last, std::vector<Tick> foci)
    : first_(first), last_(last), foci_(std::move(foci)) {
  constexpr std::int64_t mostSamples = 4096;
  thinTo(mostSamples);
}

Tick Sampling::nextWanted(Tick tick) const {
  Tick next = std::min(last_, tick + (spacing_ - (tick - first_) % spacing_) % spacing_);
  for (const Tick focus : foci_) {
    // The tick before a focus is always kept, as it shows what the focus changed.
    const Tick from = focus - std::max<std::int64_t>(radius_, 1);
    if (tick <= focus + radius_) next = std::min(next, std::max(tick, from));
  }
  return next;
}

bool Sampling::wants(Tick tick, bool isAtKeyframe) {
  const bool isSpacedKeyframe =
      isAtKeyframe &&
      (!lastKeyframe_ || (*lastKeyframe_ - first_) / spacing_ != (tick - first_) / spacing_);
  if (isAtKeyframe) lastKeyframe_ = tick;
  return isSpacedKeyframe || nextWanted(tick) == tick;
}

std::vector<std::size_t> Sampling::wantedOf(std::span<const Sample> samples) const {
  Sampling again = *this;
  again.lastKeyframe_.reset();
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
  out.member("spacing", spacing_).key("ticks").beginArray();
  for (const std::size_t position : kept) {
    out.value(samples[position].tick);
    origins += static_cast<char>(samples[position].origin);
  }
  out.endArray().member("origins", origins);
}

}  // namespace replay::report
