#include <fmt/format.h>

#include <array>

#include "bench/topics.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::bench {
namespace {

Usage bestOf(const Setting& setting, const std::string& arguments) {
  Usage best = runProgram(setting, arguments);
  for (int repeat = 1; repeat < setting.repeats(3); ++repeat) {
    best.cpuSeconds = std::min(best.cpuSeconds, runProgram(setting, arguments).cpuSeconds);
  }
  return best;
}

void reportTenfold(std::string_view what, Usage once, Usage tenfold) {
  // GNU time counts hundredths of a second.
  report(fmt::format("{}: time for ten times as many", what),
         tenfold.cpuSeconds / std::max(once.cpuSeconds, 0.01), "times; target: 11 or less");
  report("  peak memory for the fewer", once.peakMebibytes, "MiB");
  report("  peak memory for the more", tenfold.peakMebibytes, "MiB; target: under 64");
}

Usage convertCopies(const Setting& setting, const std::string& file, std::int64_t count) {
  const std::string folder = fmt::format("copies{}", count);
  os::createFolders(setting.scratch + "/" + folder);
  for (std::int64_t index = 0; index < count; ++index) {
    os::createInPlace(fmt::format("{}/{}/{}.rply", setting.scratch, folder, index), true)
        ->write(asBytes(file));
  }
  return runProgram(setting, fmt::format("convert {0} --out-dir {0}.out --format jsonl", folder));
}

}  // namespace

void scaling(const Setting& setting) {
  const std::int64_t ticks = setting.quick ? 50 : 6300;
  constexpr std::array calls = {
      std::pair{"record", "record -o {0}.rply --force --ticks {0} --ai 8 --ai-style restless"},
      std::pair{"inspect", "inspect {0}.rply {0}.rply {0}.rply {0}.rply {0}.rply"},
      std::pair{"verify", "verify {0}.rply"},
      std::pair{"convert to text", "convert {0}.rply -o {0}.jsonl --force"},
      std::pair{"convert from text", "convert {0}.jsonl -o {0}.back.rply --force"},
  };
  for (const auto& [name, call] : calls) {
    const Usage once = bestOf(setting, fmt::format(fmt::runtime(call), ticks));
    reportTenfold(name, once, bestOf(setting, fmt::format(fmt::runtime(call), 10 * ticks)));
  }
  runProgram(setting, "record -o small.rply --ticks 100");
  const std::string small = os::readFile(setting.scratch + "/small.rply");
  const Usage few = convertCopies(setting, small, setting.scaled(1000));
  reportTenfold("convert small files", few,
                convertCopies(setting, small, 10 * setting.scaled(1000)));
}

}  // namespace replay::bench
