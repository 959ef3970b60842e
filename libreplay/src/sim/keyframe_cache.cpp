#include "sim/keyframe_cache.h"

#include <cstdlib>
#include <limits>

#include "container/keyframe_codec.h"

namespace replay {
namespace {

/// More would save no time, and choosing one to drop looks at them all.
constexpr std::size_t mostKeyframes = 512;

std::size_t memoryOf(const Keyframe& keyframe) { return sizeof keyframe + sizeOf(keyframe); }

}  // namespace

void KeyframeCache::add(Tick tick, Keyframe keyframe) {
  const std::size_t size = memoryOf(keyframe);
  if (size > budget_ || keyframes_.contains(tick)) return;
  while (bytes_ + size > budget_ || keyframes_.size() >= mostKeyframes) drop(leastUseful(tick));
  keyframes_.emplace(tick, std::move(keyframe));
  bytes_ += size;
}

// Picks the keyframe to evict: one with close neighbours and far from `focus` goes first.
KeyframeCache::Keyframes::const_iterator KeyframeCache::leastUseful(Tick focus) const {
  auto worst = keyframes_.begin();
  double least = std::numeric_limits<double>::infinity();
  for (auto each = std::next(worst); each != keyframes_.end(); ++each) {
    const auto after = std::next(each);
    const Tick end = after != keyframes_.end() ? after->first : std::max(focus, each->first);
    const auto gap = static_cast<double>(end - std::prev(each)->first);
    const double use = gap / static_cast<double>(std::abs(each->first - focus));
    if (use < least) {
      least = use;
      worst = each;
    }
  }
  return worst;
}

void KeyframeCache::drop(Keyframes::const_iterator keyframe) {
  bytes_ -= memoryOf(keyframe->second);
  keyframes_.erase(keyframe);
}

void KeyframeCache::dropAfter(Tick tick) {
  while (!keyframes_.empty() && keyframes_.rbegin()->first > tick) drop(--keyframes_.end());
}

const Keyframe* KeyframeCache::at(Tick tick) const {
  const auto found = keyframes_.find(tick);
  return found == keyframes_.end() ? nullptr : &found->second;
}

std::optional<Tick> KeyframeCache::atOrBefore(Tick tick) const {
  const auto after = keyframes_.upper_bound(tick);
  return after == keyframes_.begin() ? std::nullopt : std::optional(std::prev(after)->first);
}

}  // namespace replay
