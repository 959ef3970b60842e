#include "bench/harness.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>

namespace replay::bench {

double bestSeconds(int repeats, const std::function<void()>& run) {
  using Clock = std::chrono::steady_clock;
  double best = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const auto start = Clock::now();
    run();
    best = std::min(best, std::chrono::duration<double>(Clock::now() - start).count());
  }
  return best;
}

void report(std::string_view what, double value, std::string_view remark) {
  fmt::print("  {:<58} {:>12.{}f}  {}\n", what, value, value >= 1000 ? 0 : 3, remark);
  std::fflush(stdout);
}

}  // namespace replay::bench
