#include "bench/harness.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <limits>
#include <sstream>

#include "os/file.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"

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

double cpuSecondsWithChildren() {
  double seconds = 0;
  for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
    rusage usage{};
    ::getrusage(who, &usage);
    for (const timeval time : {usage.ru_utime, usage.ru_stime})
      seconds += static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  }
  return seconds;
}

}  // namespace

Setting Setting::withFaultyGames() const {
  return {quick, corpus, os::joinPath(os::folderOf(program), "faulty-game"), scratch, bugs};
}

double bestSeconds(int repeats, const std::function<void()>& run) {
  return best(CLOCK_MONOTONIC, repeats, run);
}

double bestCpuSeconds(int repeats, const std::function<void()>& run) {
  return best(CLOCK_PROCESS_CPUTIME_ID, repeats, run);
}

Cost costOf(const std::function<void()>& run, int repeats) {
  Cost least;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const double before = cpuSecondsWithChildren();
    least.wall = std::min(least.wall, bestSeconds(1, run));
    least.cpu = std::min(least.cpu, cpuSecondsWithChildren() - before);
  }
  return least;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

void report(std::string_view what, double value, std::string_view remark) {
  fmt::print("  {:<58} {:>12.{}f}  {}\n", what, value, value >= 1000 ? 0 : 3, remark);
  std::fflush(stdout);
}

std::string outputOf(const Setting& setting, const std::string& script) {
  const os::Captured ran = os::capture({.shellCommand = os::inFolder(setting.scratch, script),
                                        .environment = {{"replay", setting.program}}});
  if (ran.status != 0) throw std::runtime_error("failed: " + script + ": " + ran.errors);
  return ran.output;
}

// A child of this process would inherit its peak of memory, so GNU time starts the program.
Usage runProgram(const Setting& setting, const std::string& arguments) {
  // outputOf() polls for the end, which would blur the wall time.
  const std::string command =
      fmt::format("cd '{}' && env time -o usage -f '%U %S %M' '{}' {} >/dev/null", setting.scratch,
                  setting.program, arguments);
  if (std::system(command.c_str()) != 0) throw std::runtime_error("failed: " + command);
  double user = 0;
  double system = 0;
  double kibibytes = 0;
  std::istringstream(os::readFile(setting.scratch + "/usage")) >> user >> system >> kibibytes;
  return {user + system, kibibytes / 1024};
}

void mustVerify(const std::string& path, Model& model) {
  const CheckResult result = verify(path, model);
  if (!result.isOk()) throw std::runtime_error(path + ": " + describe(result));
}

}  // namespace replay::bench
