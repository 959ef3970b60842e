// Real games' files as .rply: their size against xz, and .w3g's speed against w3gjs.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "bench/topics.h"
#include "convert/bk2/archive.h"
#include "convert/formats.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay::bench {
namespace {

namespace fs = std::filesystem;

// Prints each file's least time, or 0 if w3gjs fails on it. It works on several threads and waits
// on its event loop, so the lesser of the processor's time and the clock's counts.
constexpr std::string_view w3gjsTimer = R"(
const Replay = require("w3gjs").default;
const [passes, ...paths] = require("fs").readFileSync("files", "utf8").trim().split("\n");
console.error = console.log = () => {};
(async () => {
  const best = paths.map(() => Infinity);
  for (let pass = 0; pass < passes; pass++) {
    for (const [index, path] of paths.entries()) {
      const [cpu, start] = [process.cpuUsage(), performance.now()];
      const parsed = await new Replay().parse(path).then(() => true, () => false);
      const { user, system } = process.cpuUsage(cpu);
      const seconds = Math.min((user + system) / 1e6, (performance.now() - start) / 1e3);
      best[index] = Math.min(best[index], parsed ? seconds : 0);
    }
  }
  process.stdout.write(best.join(" "));
})();
)";

std::vector<std::string> filesOf(const Setting& setting, const std::string& format) {
  const std::string folder = fs::absolute(setting.corpus) / format;
  if (!fs::exists(folder)) return {};
  std::vector<std::string> paths = os::filesBelow(folder);
  for (std::string& path : paths) path = os::joinPath(folder, path);
  if (setting.quick && !paths.empty()) {
    return {std::ranges::min(paths, {}, [](const auto& path) { return fs::file_size(path); })};
  }
  return paths;
}

/// Returns the size of the result.
std::uintmax_t convert(const Setting& setting, const std::string& path, Compression compression) {
  const std::string name = fs::path(path).filename();
  // Only its name tells which game a demo with no version is of.
  const std::string demo = name.starts_with("heretic") ? "heretic" : "doom";
  const auto reader = openReplay(path, {.format = name.ends_with(".lmp") ? demo : ""});
  const std::string output = setting.scratch + "/converted.rply";
  copy(*reader,
       *createReplay(output, reader->header(), {.compression = compression, .overwrite = true}));
  return fs::file_size(output);
}

std::string membersOf(const std::string& file) {
  constexpr std::size_t most = std::size_t{1} << 30;
  const bk2::ArchiveReader archive(toBuffer(asBytes(file)), "movie");
  std::string text;
  for (std::size_t member = 0; member < archive.names().size(); ++member) {
    text += asText(BufferedInput(archive.open(member, most)).take(most));
  }
  return text;
}

std::size_t baselineSize(const Setting& setting, const std::string& path, std::string_view format) {
  const std::string file = os::readFile(path);
  if (format == "w3g") return file.size();
  os::writeFile(setting.scratch + "/plain", format == "bk2" ? membersOf(file) : file);
  return outputOf(setting, "xz -9e --stdout plain").size();
}

/// Seconds to read the file that convert() wrote last.
double secondsToRead(const Setting& setting) {
  return bestCpuSeconds(1, [&] {
    const auto reader = openReplay(setting.scratch + "/converted.rply", {});
    while (reader->next() != nullptr) {
    }
  });
}

void compareSizes(const Setting& setting, const std::string& format, std::string_view remark,
                  std::string_view archiveRemark = "") {
  double atMax = 0;
  double archived = 0;
  double theirs = 0;
  double megabytes = 0;
  double writing = 0;
  double reading = 0;
  double worstAgainstMax = 0;
  for (const std::string& path : filesOf(setting, format)) {
    const double size = convert(setting, path, Compression::Max);
    double archive = 0;
    writing += bestCpuSeconds(1, [&] { archive = convert(setting, path, Compression::Archive); });
    reading += secondsToRead(setting);
    const double baseline = baselineSize(setting, path, format);
    report("  " + fs::path(path).filename().string(), archive / baseline,
           fmt::format("{} bytes archived and {} at max, against {}", archive, size, baseline));
    atMax += size;
    archived += archive;
    theirs += baseline;
    megabytes += fs::file_size(path) / 1e6;
    worstAgainstMax = std::max(worstAgainstMax, archive / size);
  }
  if (theirs == 0) {
    fmt::print("  skipped: no {} files in {}\n", format, setting.corpus);
    return;
  }
  report(format + " size at max, summed", atMax / theirs,
         fmt::format("{} bytes against {}; {}", atMax, theirs, remark));
  report(format + " size archived, summed", archived / theirs,
         fmt::format("{} bytes{}", archived, archiveRemark));
  report("  the worst file, against its size at max", worstAgainstMax, "target: 1 or less");
  report("  archiving", megabytes / writing, "MB of the original a second");
  report("  reading the archive", megabytes / reading, "MB of the original a second");
}

void compareWithW3gjs(const Setting& setting) {
  const std::vector<std::string> paths = filesOf(setting, "w3g");
  const fs::path modules = REPLAY_SOURCE "/build-node/node_modules";
  if (paths.empty() || !fs::exists(modules / "w3gjs")) {
    fmt::print("  skipped: speed needs w3g files, and w3gjs, which tools/test installs\n");
    return;
  }
  const int repeats = setting.repeats(5);
  std::string list = std::to_string(repeats);
  for (const std::string& path : paths) list += '\n' + path;
  os::writeFile(setting.scratch + "/files", list);
  os::writeFile(setting.scratch + "/time.js", w3gjsTimer);
  fs::create_directory_symlink(modules, setting.scratch + "/node_modules");
  std::istringstream times(outputOf(setting, "node time.js"));

  double megabytes = 0;
  double ours = 0;
  double theirs = 0;
  for (const std::string& path : paths) {
    double seconds = 0;
    if (!(times >> seconds) || seconds == 0) continue;
    megabytes += fs::file_size(path) / 1e6;
    theirs += seconds;
    ours += bestCpuSeconds(repeats, [&] { convert(setting, path, Compression::Fast); });
  }
  report("w3gjs parses", megabytes / theirs, "MB/s");
  report("w3g to rply", megabytes / ours, "MB/s");
  report("w3g to rply, against w3gjs", theirs / ours, "times as fast; target 5");
}

}  // namespace

void foreignFormats(const Setting& setting) {
  compareSizes(setting, "lmp", "of xz -9e; target 1.0", "; target 0.75");
  compareSizes(setting, "fm2", "of xz -9e; target 1.0");
  compareSizes(setting, "bk2", "of xz -9e of the members; target 1.0");
  compareSizes(setting, "0ad", "of xz -9e");
  compareSizes(setting, "w3g", "of the game's own files; target 0.75");
  compareWithW3gjs(setting);
}

}  // namespace replay::bench
