#include "edit/alignment.h"

#include <algorithm>

namespace replay {
namespace {

using Keys = std::span<const std::uint64_t>;

/// Myers' greedy algorithm, which takes memory in the square of the number of edits. So it gives up
/// at a bound, and then settles for the path that has got furthest.
class ShortestEdit {
 public:
  ShortestEdit(Keys a, Keys b) : a_(a), b_(b) {}

  /// Appends matches, moved by `start`, and returns how far it came.
  Match appendMatches(Match start, std::vector<Match>& matches) {
    const Point end = search();
    const std::size_t before = matches.size();
    Point point = end;
    for (auto edits = std::ssize(reach_) - 1; edits >= 0; --edits) {
      const Step step = bestStep(edits, point.x - point.y);
      for (; point.x > step.x; --point.x, --point.y) {
        matches.push_back({start.a + point.x - 1, start.b + point.y - 1});
      }
      --(step.skipsA ? point.x : point.y);
    }
    std::reverse(matches.begin() + static_cast<std::ptrdiff_t>(before), matches.end());
    return {start.a + end.x, start.b + end.y};
  }

 private:
  static constexpr std::ptrdiff_t mostEdits = 1024;
  static constexpr std::ptrdiff_t unreachable = -1;

  struct Point {
    std::ptrdiff_t x = 0;
    std::ptrdiff_t y = 0;
  };
  struct Step {
    std::ptrdiff_t x;  // Where the edit lands, before any matches.
    bool skipsA;
  };

  [[nodiscard]] std::ptrdiff_t reach(std::ptrdiff_t edits, std::ptrdiff_t diagonal) const {
    return std::abs(diagonal) > edits ? unreachable : reach_[edits][(diagonal + edits) / 2];
  }

  [[nodiscard]] Step bestStep(std::ptrdiff_t edits, std::ptrdiff_t diagonal) const {
    if (edits == 0) return {0, false};
    const std::ptrdiff_t left = reach(edits - 1, diagonal - 1);
    const std::ptrdiff_t above = reach(edits - 1, diagonal + 1);
    const auto right = left != unreachable && left < std::ssize(a_) ? left + 1 : unreachable;
    const auto down = above - diagonal <= std::ssize(b_) ? above : unreachable;
    return {std::max(right, down), right > down};
  }

  Point search() {
    for (std::ptrdiff_t edits = 0;; ++edits) {
      Point furthest;
      reach_.emplace_back();
      for (std::ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal += 2) {
        const Point point = slide(bestStep(edits, diagonal).x, diagonal);
        reach_.back().push_back(point.x);
        if (point.x != unreachable && point.x + point.y > furthest.x + furthest.y) furthest = point;
      }
      if (edits == mostEdits || furthest.x + furthest.y == std::ssize(a_) + std::ssize(b_)) {
        return furthest;
      }
    }
  }

  [[nodiscard]] Point slide(std::ptrdiff_t x, std::ptrdiff_t diagonal) const {
    Point point{x, x - diagonal};
    while (x != unreachable && point.x < std::ssize(a_) && point.y < std::ssize(b_) &&
           a_[point.x] == b_[point.y]) {
      ++point.x;
      ++point.y;
    }
    return point;
  }

  Keys a_;
  Keys b_;
  std::vector<std::vector<std::ptrdiff_t>> reach_;  // By edits, then by diagonal: the furthest x.
};

}  // namespace

std::vector<Match> align(Keys a, Keys b) {
  std::vector<Match> matches;
  for (Match at{0, 0}; at.a < a.size() && at.b < b.size();) {
    at = ShortestEdit(a.subspan(at.a), b.subspan(at.b)).appendMatches(at, matches);
  }
  return matches;
}

}  // namespace replay
