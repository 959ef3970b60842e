#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace replay {

/// Pairs the elements of a new list with those of an old one by their keys, keeping their order. A
/// poor pairing only makes a patch longer.
class KeyMatcher {
 public:
  KeyMatcher(std::vector<std::uint64_t> oldKeys, std::vector<std::uint64_t> newKeys)
      : oldKeys_(std::move(oldKeys)), newKeys_(std::move(newKeys)) {}
  KeyMatcher() = default;

  /// Starts on two other lists, and keeps its memory. The functions give the key at an index.
  void reset(std::size_t oldCount, auto oldKeyAt, std::size_t newCount, auto newKeyAt) {
    oldKeys_.resize(oldCount);
    for (std::size_t index = 0; index < oldCount; ++index) oldKeys_[index] = oldKeyAt(index);
    newKeys_.resize(newCount);
    for (std::size_t index = 0; index < newCount; ++index) newKeys_[index] = newKeyAt(index);
    sorted_.clear();
    nextOld_ = nextNew_ = 0;
  }

  /// The old position of the next new element; nothing if it counts as new.
  std::optional<std::size_t> matchNext() {
    const std::optional<std::size_t> found = find(newKeys_[nextNew_++]);
    if (!found) return std::nullopt;
    if (*found > nextOld_ && nextNew_ < newKeys_.size()) {
      // Games fill a gap with their last element. Following it there would skip all the others.
      const std::optional<std::size_t> following = find(newKeys_[nextNew_]);
      if (following && *following < *found) return std::nullopt;
    }
    nextOld_ = *found + 1;
    return found;
  }

 private:
  /// The first old element with that key which has not been passed.
  std::optional<std::size_t> find(std::uint64_t key) {
    if (nextOld_ < oldKeys_.size() && oldKeys_[nextOld_] == key) return nextOld_;
    if (sorted_.empty()) {
      for (const std::uint64_t each : oldKeys_) sorted_.emplace_back(each, sorted_.size());
      std::ranges::sort(sorted_);
    }
    const auto found = std::ranges::lower_bound(sorted_, std::pair(key, nextOld_));
    if (found == sorted_.end() || found->first != key) return std::nullopt;
    return found->second;
  }

  std::vector<std::uint64_t> oldKeys_;
  std::vector<std::uint64_t> newKeys_;
  std::vector<std::pair<std::uint64_t, std::size_t>> sorted_;  // Filled when it is first needed.
  std::size_t nextOld_ = 0;
  std::size_t nextNew_ = 0;
};

}  // namespace replay
