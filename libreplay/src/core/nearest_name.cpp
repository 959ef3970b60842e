#include "core/nearest_name.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/text.h"

namespace replay {
namespace {

/// Swapping two neighbouring letters counts as one edit, as it is the most common typing mistake.
std::size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({replaced, cost[i - 1][j] + 1, cost[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost.back().back();
}

}  // namespace

std::optional<std::string_view> nearestName(std::string_view typed,
                                            std::span<const std::string_view> choices,
                                            std::size_t mostEdits) {
  if (choices.empty()) return std::nullopt;
  constexpr std::size_t longestCompared = 64;
  const std::string lower = toLower(typed.substr(0, longestCompared));
  const auto distance = [&](std::string_view choice) {
    return editDistance(lower, toLower(choice.substr(0, longestCompared)));
  };
  const std::string_view nearest = std::ranges::min(choices, {}, distance);
  return distance(nearest) <= mostEdits ? std::optional(nearest) : std::nullopt;
}

}  // namespace replay
