#include "blame/build_time.h"

#include <algorithm>

#include "blame/source_file.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {
namespace {

std::int64_t modifiedAt(const std::string& path) { return os::stampOf(path).modifiedNanoseconds; }

/// A fresh checkout renews every file, and an edit only a few.
bool hasNeighbourFromBefore(const std::string& path, std::int64_t time) {
  const std::string folder = os::folderOf(path);
  return std::ranges::any_of(os::namesIn(folder), [&](const std::string& name) {
    const std::string neighbour = os::joinPath(folder, name);
    return os::isRegularFile(neighbour) && modifiedAt(neighbour) < time;
  });
}

}  // namespace

BuildTime::BuildTime(const GameTrace& trace) {
  std::map<std::string, std::int64_t> modules;
  for (const auto& [place, caller] : trace.frames) {
    if (place.module.empty() || place.line <= 0) continue;
    const auto [module, isNew] = modules.try_emplace(place.module);
    if (isNew) module->second = modifiedAt(place.module);
    CompiledFile& file = files_[place.file];
    file.built = std::max(file.built, module->second);
    file.linesRun.insert(place.line);
    otherFile_.built = std::max(otherFile_.built, file.built);
  }
}

bool BuildTime::isBeforeEditOf(const std::string& path) const {
  // Copying a folder renews its files in any order, within about this many nanoseconds.
  constexpr std::int64_t copying = 2'000'000'000;
  const auto& [built, linesRun] = files_.contains(path) ? files_.at(path) : otherFile_;
  if (built == 0 || modifiedAt(path) <= built) return false;
  const SourceFile file(path);
  return std::ranges::any_of(linesRun, [&](int line) { return file.codeOf(line).empty(); }) ||
         (modifiedAt(path) > built + copying && hasNeighbourFromBefore(path, built));
}

std::string noteOnEditAfterBuild(const std::string& path) {
  return os::fileNameOf(path) +
         " was changed after the game was built, so its text was not used, and its line numbers "
         "are those of the build. Build the game again.";
}

}  // namespace replay
