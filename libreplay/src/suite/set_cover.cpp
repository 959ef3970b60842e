#include "suite/set_cover.h"

#include <algorithm>
#include <cstdint>

namespace replay {
namespace {

/// Branch and bound. It always takes the largest gain first, so its first answer is a greedy one.
class CoverSearch {
 public:
  explicit CoverSearch(const std::vector<std::vector<std::size_t>>& sets) : sets_(sets) {
    for (std::size_t set = 0; set < sets.size(); ++set) {
      for (const std::size_t element : sets[set]) {
        holders_.resize(std::max(holders_.size(), element + 1));
        holders_[element].push_back(set);
      }
      gains_.push_back(sets[set].size());
    }
    timesCovered_.resize(holders_.size());
    uncovered_ = std::ranges::count_if(holders_, [](const auto& each) { return !each.empty(); });
  }

  Cover run() {
    // Taking the forced sets in a loop keeps the recursion shallow.
    for (std::size_t element = 0; element < holders_.size(); ++element) {
      if (holders_[element].size() == 1 && timesCovered_[element] == 0) take(holders_[element][0]);
    }
    search();
    std::ranges::sort(best_.sets);
    return best_;
  }

 private:
  void take(std::size_t set) {
    chosen_.push_back(set);
    for (const std::size_t element : sets_[set]) {
      if (timesCovered_[element]++ > 0) continue;
      --uncovered_;
      for (const std::size_t holder : holders_[element]) --gains_[holder];
      work_ += holders_[element].size();
    }
  }

  void putBack() {
    for (const std::size_t element : sets_[chosen_.back()]) {
      if (--timesCovered_[element] > 0) continue;
      ++uncovered_;
      for (const std::size_t holder : holders_[element]) ++gains_[holder];
    }
    chosen_.pop_back();
  }

  /// The sets that have the rarest element which is not covered yet. One of them is needed.
  [[nodiscard]] std::vector<std::size_t> candidates() const {
    const std::vector<std::size_t>* fewest = nullptr;
    for (std::size_t element = 0; element < holders_.size(); ++element) {
      const std::vector<std::size_t>& holders = holders_[element];
      if (timesCovered_[element] > 0 || holders.empty()) continue;
      if (fewest == nullptr || holders.size() < fewest->size()) fewest = &holders;
    }
    std::vector<std::size_t> sets = fewest != nullptr ? *fewest : std::vector<std::size_t>();
    std::ranges::stable_sort(sets, std::greater(), [&](std::size_t set) { return gains_[set]; });
    return sets;
  }

  void search() {
    constexpr std::uint64_t mostWork = 200'000'000;
    if (uncovered_ == 0) {
      best_.sets = chosen_;
      bestSize_ = chosen_.size();
      return;
    }
    work_ += holders_.size() + sets_.size();
    const std::size_t largestGain = std::ranges::max(gains_);
    const std::size_t leastSize = chosen_.size() + (uncovered_ + largestGain - 1) / largestGain;
    if (leastSize >= bestSize_) return;
    for (const std::size_t set : candidates()) {
      if (leastSize >= bestSize_) return;
      if (work_ > mostWork && bestSize_ != SIZE_MAX) {
        best_.isSmallest = false;
        return;
      }
      take(set);
      search();
      putBack();
    }
  }

  const std::vector<std::vector<std::size_t>>& sets_;
  std::vector<std::vector<std::size_t>> holders_;  // For each element, the sets that have it.
  std::vector<std::size_t> gains_;                 // For each set, its uncovered elements.
  std::vector<std::size_t> timesCovered_;
  std::size_t uncovered_ = 0;
  std::vector<std::size_t> chosen_;
  Cover best_;
  std::size_t bestSize_ = SIZE_MAX;
  std::uint64_t work_ = 0;
};

}  // namespace

Cover smallestCover(const std::vector<std::vector<std::size_t>>& sets) {
  return CoverSearch(sets).run();
}

}  // namespace replay
