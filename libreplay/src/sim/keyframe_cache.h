#pragma once

#include <map>

#include "replay/records.h"

namespace replay {

/// Keyframes under a memory budget, dense near the latest one added and ever sparser away from it.
class KeyframeCache {
 public:
  explicit KeyframeCache(std::size_t budget) : budget_(budget) {}

  void add(Tick tick, Keyframe keyframe);
  void dropAfter(Tick tick);

  /// Null if there is none. It lasts until the cache is changed.
  [[nodiscard]] const Keyframe* at(Tick tick) const;
  [[nodiscard]] std::optional<Tick> atOrBefore(Tick tick) const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  using Keyframes = std::map<Tick, Keyframe>;

  [[nodiscard]] Keyframes::const_iterator leastUseful(Tick focus) const;
  void drop(Keyframes::const_iterator keyframe);

  std::size_t budget_;
  std::size_t bytes_ = 0;
  Keyframes keyframes_;
};

}  // namespace replay
