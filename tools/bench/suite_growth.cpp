#include <fmt/format.h>

#include "bench/topics.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::bench {
namespace {

void git(const Setting& setting, const std::string& form, const std::string& arguments) {
  outputOf(setting, fmt::format("GIT_CONFIG_GLOBAL=/dev/null git -C {} -c gc.auto=0 -c "
                                "user.name=bench -c user.email=bench@example.invalid {}",
                                form, arguments));
}

void commit(const Setting& setting, const std::string& form) {
  git(setting, form, "add .");
  git(setting, form, "commit -qm change");
}

double packedBytes(const Setting& setting, const std::string& form) {
  git(setting, form, "gc -q");
  const std::string objects = fmt::format("{}/{}/.git/objects", setting.scratch, form);
  std::uint64_t bytes = 0;
  for (const std::string& file : os::filesBelow(objects))
    bytes += os::sizeOf(os::joinPath(objects, file));
  return static_cast<double>(bytes);
}

/// By how many bytes the blesses grow a repository of the replays in `form`.
double growthOf(const Setting& setting, const std::string& form) {
  os::createFolders(os::joinPath(setting.scratch, form));
  for (int seed = 0; seed < (setting.quick ? 2 : 200); ++seed) {
    runProgram(setting, fmt::format("record -o {0}/{1}.rply --seed {1} --ticks 3600", form, seed));
  }
  runProgram(setting, fmt::format("bless {0} --{0}", form));
  git(setting, form, "init -q");
  commit(setting, form);
  const double before = packedBytes(setting, form);
  for (int change = 1; change <= (setting.quick ? 1 : 20); ++change) {
    // Every hash and keyframe changes, as after a change of balance.
    os::writeFile(setting.scratch + "/rules.json",
                  fmt::format(R"({{"units":{{"worker":{{"health":{}}}}}}})", 30 + change));
    runProgram(setting, fmt::format("bless {} --config rules.json --accept-rejections", form));
    commit(setting, form);
  }
  return packedBytes(setting, form) - before;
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
