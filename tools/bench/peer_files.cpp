// Comparing the eight files of a match, against reading one of them.

#include <fmt/format.h>

#include <deque>

#include "bench/topics.h"
#include "edit/match_diff.h"
#include "os/paths.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay::bench {
namespace {

constexpr std::size_t peerCount = 8;

std::string peerPath(const Setting& setting, std::string_view match, std::size_t peer) {
  return fmt::format("{}/{}/p{}.rply", setting.scratch, match, peer);
}

/// Each peer has its own metadata. The hashes of the fourth go wrong in the last tenth.
void writePeers(const Setting& setting, std::string_view match, std::int64_t ticks) {
  runProgram(
      setting,
      fmt::format("record -o game.rply --force --ticks {} --ai 8 --ai-style restless", ticks));
  os::createFolders(fmt::format("{}/{}", setting.scratch, match));
  for (std::size_t peer = 0; peer < peerCount; ++peer) {
    Reader game(setting.scratch + "/game.rply");
    Header header = game.header();
    header.model.name = "not built in";  // Otherwise diff would also play both sides.
    header.metadata["peer"] = std::to_string(peer);
    Writer writer(peerPath(setting, match, peer), header);
    while (const TickRecord* next = game.next()) {
      TickRecord record = *next;
      const Hash wrong{{}, asBytes("oops"), 1};
      if (peer == 3 && record.tick.value > ticks * 9 / 10) record.hashes = {&wrong, 1};
      writer.write(record);
    }
    writer.finish(game.ending());
  }
}

void compareInProcess(const Setting& setting, std::string_view match) {
  const double decoding = bestCpuSeconds(setting.repeats(7), [&] {
    Reader reader(peerPath(setting, match, 0));
    while (reader.next() != nullptr) {
    }
  });
  const double comparing = bestCpuSeconds(setting.repeats(7), [&] {
    std::deque<Reader> files;
    std::vector<RecordReader*> readers;
    readers.reserve(peerCount);
    for (std::size_t peer = 0; peer < peerCount; ++peer)
      readers.push_back(&files.emplace_back(peerPath(setting, match, peer)));
    if (diffMatch(readers).groups.back() != std::vector<std::size_t>{3})
      throw std::runtime_error("the odd peer was not found");
  });
  report("in the library: times decoding one and using none of it", comparing / decoding,
         "decoding eight is 8");
}

}  // namespace

void peerFiles(const Setting& setting) {
  const std::int64_t ticks = setting.quick ? 20 : 3600;
  writePeers(setting, "short", ticks);
  writePeers(setting, "long", 10 * ticks);
  const auto cpuOf = [&](const std::string& script) {
    return costOf([&] { outputOf(setting, script); }, setting.repeats(7)).cpu;
  };
  const double comparing = cpuOf(R"("$replay" diff long --json; test $? = 1)");
  report("diff of eight files, with one odd", comparing, "s");
  report("  times reading one with check", comparing / cpuOf(R"("$replay" check long/p0.rply)"),
         "target: 8 or less");
  report("  times reading one with inspect", comparing / cpuOf(R"("$replay" inspect long/p0.rply)"),
         "target: 8 or less");
  compareInProcess(setting, "long");

  const auto peakOf = [&](std::string_view match) {
    return std::stod(outputOf(
        setting,
        fmt::format(R"(/usr/bin/time -qf %M "$replay" diff {} 2>&1 >/dev/null | tail -1)", match)));
  };
  const double peak = peakOf("long");
  report("peak memory", peak / 1024, "MiB");
  report("  times that for a tenth of the ticks", peak / peakOf("short"), "target: flat");
}

}  // namespace replay::bench
