#include "edit/recent_hashes.h"

namespace replay {

void RecentHashes::add(const TickRecord& record) {
  std::optional<std::uint64_t> mix;
  for (const Hash& hash : record.hashes) {
    if (!hash.channel.empty()) continue;
    if (hash.span == 0 && hash.value.size() == wholeHashBytes) mix = mixed(wholeValueOf(hash));
    if (hash.span == 1 && hash.value.size() >= usualHashBytes) mix = spanValueOf(hash);
  }
  mix ? void(mixes_[count_++ % mixes_.size()] = static_cast<std::uint32_t>(*mix))
      : void(count_ = 0);
}

std::optional<bool> RecentHashes::agreesWith(const Hash& other) const {
  if (other.span > count_ || other.value.size() > usualHashBytes) return std::nullopt;
  std::uint64_t value = 0;
  for (std::size_t index = count_ - other.span; index < count_; ++index)
    value = extendedSpan(value, mixes_[index % mixes_.size()]);
  return holds(other, value);
}

std::optional<bool> RecentHashes::agree(const TickRecord& a, const RecentHashes& recentA,
                                        const TickRecord& b, const RecentHashes& recentB) {
  std::optional<bool> all;
  const auto add = [&](std::optional<bool> agrees) {
    if (agrees) all = *agrees && all.value_or(true);
  };
  const auto forEachPair = [&](bool ofOneSpan) {
    for (const Hash& left : a.hashes) {
      if (!left.channel.empty()) continue;
      for (const Hash& right : b.hashes) {
        if (right.channel.empty() && (left.span == right.span) == ofOneSpan)
          add(hashesAgree(left, right));
      }
    }
  };
  forEachPair(true);
  // A whole hash lacks the digest that a mixed one may include, so that is the last resort.
  if (!all) forEachPair(false);
  for (const auto& [record, others] : {std::pair(&a, &recentB), std::pair(&b, &recentA)}) {
    for (const Hash& hash : record->hashes) {
      if (hash.channel.empty() && hash.span > 1) add(others->agreesWith(hash));
    }
  }
  return all;
}

}  // namespace replay
