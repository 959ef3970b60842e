#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace replay::bench {

struct Setting {
  /// A small fraction of the work, which shows only that the benchmark runs.
  bool quick = false;
  std::string corpus;   ///< Holds a folder of real files for each format; may be missing.
  std::string program;  ///< The `replay` program.
  std::string scratch;  ///< An empty folder, removed afterwards.

  [[nodiscard]] std::int64_t scaled(std::int64_t amount) const {
    return quick ? amount / 100 + 1 : amount;
  }
  /// The same, for the program that holds the tests' faulty games.
  [[nodiscard]] Setting withFaultyGames() const;
  [[nodiscard]] int repeats(int full) const { return quick ? 1 : full; }
};

/// The least wall time of `repeats` runs.
double bestSeconds(int repeats, const std::function<void()>& run);
/// The least processor time that this process took, which other load disturbs less.
double bestCpuSeconds(int repeats, const std::function<void()>& run);

struct Cost {
  double wall = 1e9;
  double cpu = 1e9;  ///< It includes the time of the child processes that have ended.
};
/// The least wall time and the least processor time of `repeats` runs.
Cost costOf(const std::function<void()>& run, int repeats = 1);

double median(std::vector<double> values);

/// Prints one line of figures. `remark` is for a unit or a target.
void report(std::string_view what, double value, std::string_view remark = {});

}  // namespace replay::bench
