#include "search/shrinker.h"

#include <algorithm>
#include <bit>

namespace replay {
namespace {

/// The number of ticks between the command at `position` and the one before. The last tick counts
/// as one more command.
std::int64_t gapBefore(const Candidate& candidate, std::size_t position) {
  const std::int64_t from = position > 0 ? candidate.picks[position - 1].offset : 0;
  return (position < candidate.picks.size() ? candidate.picks[position].offset
                                            : candidate.ticks - 1) -
         from;
}

Candidate withGapsOfAtMost(const Candidate& original, std::int64_t most) {
  Candidate candidate = original;
  std::int64_t removed = 0;
  for (std::size_t position = 0; position < original.picks.size(); ++position) {
    removed += std::max<std::int64_t>(gapBefore(original, position) - most, 0);
    candidate.picks[position].offset -= removed;
  }
  candidate.ticks -= removed;
  return candidate;
}

}  // namespace

void Shrinker::shrink() {
  for (std::size_t size = best_.picks.size(); size > 1;
       size = std::min((size + 1) / 2, best_.picks.size())) {
    removeRuns(size);
  }
  removeRuns(1);
  for (bool changed = true; changed;) {
    while (removeRuns(1)) {
    }
    changed = closeAllGaps();
    for (std::size_t position = best_.picks.size() + 1; position-- > 0;) {
      if (position <= best_.picks.size() && shortenGap(position)) changed = true;
    }
  }
}

// From the end backwards, so that every candidate starts as the best one does, and can be played
// from its keyframes.
bool Shrinker::removeRuns(std::size_t size) {
  bool changed = false;
  for (std::size_t end = best_.picks.size(); end > 0; changed = true) {
    const auto startOf = [&](std::size_t index) { return end - std::min(end, (index + 1) * size); };
    const auto without = [&](std::size_t index) {
      Candidate candidate = best_;
      const auto first = candidate.picks.begin();
      candidate.picks.erase(first + startOf(index), first + (end - index * size));
      return candidate;
    };
    const std::optional<std::size_t> found = try_((end + size - 1) / size, without, best_);
    if (!found) break;
    end = std::min(startOf(*found), best_.picks.size());
  }
  return changed;
}

bool Shrinker::closeAllGaps() {
  std::vector<Candidate> shorter;
  for (const std::int64_t most : {0, 1}) {
    Candidate candidate = withGapsOfAtMost(best_, most);
    if (candidate.ticks < best_.ticks) shorter.push_back(std::move(candidate));
  }
  return try_(
             shorter.size(), [&](std::size_t index) { return shorter[index]; }, best_)
      .has_value();
}

// It tries to remove the whole gap, then all but one tick, and then each power of two once. That is
// a binary search whose steps can run in parallel.
bool Shrinker::shortenGap(std::size_t position) {
  const std::int64_t gap = gapBefore(best_, position);
  if (gap <= 0) return false;
  std::vector<std::int64_t> amounts = {gap};
  if (gap > 1) amounts.push_back(gap - 1);
  for (std::uint64_t power = gap > 2 ? std::bit_floor<std::uint64_t>(gap - 2) : 0; power > 0;
       power /= 2) {
    amounts.push_back(static_cast<std::int64_t>(power));
  }
  const auto shortened = [&](std::size_t index) {
    Candidate candidate = best_;
    for (Candidate::Pick& pick : std::span(candidate.picks).subspan(position)) {
      pick.offset -= amounts[index];
    }
    candidate.ticks -= amounts[index];
    return candidate;
  };
  bool changed = false;
  while (const std::optional<std::size_t> found = try_(amounts.size(), shortened, best_)) {
    changed = true;
    if (position > best_.picks.size()) break;
    amounts.erase(amounts.begin(), amounts.begin() + *found + 1);
    const std::int64_t left = gapBefore(best_, position);
    std::erase_if(amounts, [&](std::int64_t amount) { return amount > left; });
  }
  return changed;
}

}  // namespace replay
