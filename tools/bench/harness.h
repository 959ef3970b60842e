#pragma once

// What the topics share: timing, running the program, and printing figures.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "replay/verify.h"

namespace replay::bench {

struct Setting {
  /// A small fraction of the work, which shows only that the benchmark runs.
  bool quick = false;
  std::string corpus;   ///< Holds a folder of real files for each format; may be missing.
  std::string program;  ///< The `replay` program.
  std::string scratch;  ///< An empty folder, removed afterwards.
  std::string bugs;     ///< The name of a set of planted bugs. Empty means every set.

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

struct Usage {
  double cpuSeconds = 0;
  double peakMebibytes = 0;  ///< Of the largest of its processes.
};

/// Runs a shell script in the scratch folder, and returns what it prints. The script finds the
/// program as $replay. Throws unless it succeeds.
std::string outputOf(const Setting& setting, const std::string& script);

/// Runs the `replay` program in the scratch folder, and throws unless it succeeds.
Usage runProgram(const Setting& setting, const std::string& arguments);

/// Throws unless the replay passes.
void mustVerify(const std::string& path, Model& model);

}  // namespace replay::bench
