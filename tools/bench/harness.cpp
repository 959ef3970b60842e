#include "bench/harness.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <limits>

namespace replay::bench {
namespace {

double best(clockid_t clock, int repeats, const std::function<void()>& run) {
  const auto now = [clock] {
    timespec time{};
    ::clock_gettime(clock, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  };
  double least = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const double start = now();
    run();
    least = std::min(least, now() - start);
  }
  return least;
}

}  // namespace

double bestSeconds(int repeats, const std::function<void()>& run) {
  return best(CLOCK_MONOTONIC, repeats, run);
}

double bestCpuSeconds(int repeats, const std::function<void()>& run) {
  return best(CLOCK_PROCESS_CPUTIME_ID, repeats, run);
}

void report(std::string_view what, double value, std::string_view remark) {
  fmt::print("  {:<58} {:>12.{}f}  {}\n", what, value, value >= 1000 ? 0 : 3, remark);
  std::fflush(stdout);
}

}  // namespace replay::bench
