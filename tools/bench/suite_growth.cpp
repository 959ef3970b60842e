#include <fmt/format.h>

#include "bench/program_run.h"
#include "bench/topics.h"
#include "os/file.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/shell.h"

namespace replay::bench {
namespace {

void git(const std::string& folder, const std::string& arguments) {
  const os::Captured ran = os::capture({.shellCommand = os::inFolder(folder, "git " + arguments),
                                        .environment = {{"GIT_CONFIG_GLOBAL", os::nullDevice},
                                                        {"GIT_AUTHOR_NAME", "bench"},
                                                        {"GIT_COMMITTER_NAME", "bench"},
                                                        {"EMAIL", "bench@example.invalid"}}});
  if (ran.status != 0) throw std::runtime_error("git failed: " + ran.errors);
}

void commit(const std::string& folder) {
  git(folder, "add .");
  git(folder, "-c gc.auto=0 commit -qm change");
}

double packedBytes(const std::string& folder) {
  git(folder, "gc -q");
  const std::string objects = folder + "/.git/objects";
  std::uint64_t bytes = 0;
  for (const std::string& file : os::filesBelow(objects))
    bytes += os::sizeOf(os::joinPath(objects, file));
  return static_cast<double>(bytes);
}

/// By how many bytes the blesses grow a repository of the replays in `form`.
double growthOf(const Setting& setting, const std::string& form) {
  const std::string folder = os::joinPath(setting.scratch, form);
  os::createFolders(folder);
  for (int seed = 0; seed < (setting.quick ? 2 : 200); ++seed) {
    runProgram(setting, fmt::format("record -o {0}/{1}.rply --seed {1} --ticks 3600", form, seed));
  }
  runProgram(setting, fmt::format("bless {0} --{0}", form));
  git(folder, "init -q");
  commit(folder);
  const double before = packedBytes(folder);
  for (int change = 1; change <= (setting.quick ? 1 : 20); ++change) {
    // Every hash and keyframe changes, as after a change of balance.
    os::writeFile(setting.scratch + "/rules.json",
                  fmt::format(R"({{"units":{{"worker":{{"health":{}}}}}}})", 30 + change));
    runProgram(setting, fmt::format("bless {} --config rules.json --accept-rejections", form));
    commit(folder);
  }
  return packedBytes(folder) - before;
}

}  // namespace

void suiteGrowth(const Setting& setting) {
  constexpr double mebibyte = 1 << 20;
  const double full = growthOf(setting, "full");
  const double lean = growthOf(setting, "lean");
  report("20 blesses of 200 replays add to a packed repository", full / mebibyte, "MiB");
  report("the same in the lean form", lean / mebibyte, "MiB");
  report("that, as a share", lean / full, "target: 0.1 or less");
}

}  // namespace replay::bench
