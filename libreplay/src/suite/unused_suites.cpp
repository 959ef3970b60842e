#include "suite/unused_suites.h"

#include <algorithm>

#include "os/paths.h"

namespace replay {

UnusedSuites::UnusedSuites(std::string used)
    : used_(std::move(used)), here_(os::followLinks(".")) {}

std::vector<std::string> UnusedSuites::above(const std::string& replay) {
  if (!os::isRegularFile(replay)) return {};
  const std::string named = os::normalPath(os::joinPath(here_, replay));
  std::vector<std::string> paths = inAndAbove(os::folderOf(named));
  std::ranges::copy(inAndAbove(os::folderOf(os::followLinks(replay))), std::back_inserter(paths));
  return paths;
}

const std::vector<std::string>& UnusedSuites::inAndAbove(const std::string& folder) {
  const auto [found, isNew] = byFolder_.try_emplace(folder);
  std::vector<std::string>& paths = found->second;
  if (!isNew) return paths;
  const std::string path = os::joinPath(folder, SuiteFile::name);
  if (os::isSameFile(path, used_)) return paths;
  if (const std::string parent = os::folderOf(folder); parent != folder) paths = inAndAbove(parent);
  if (os::isRegularFile(path))
    paths.insert(paths.begin(), os::joinPath(os::followLinks(folder), SuiteFile::name));
  return paths;
}

bool UnusedSuites::hasRulesFor(const std::string& path, const std::string& replay) {
  if (!suites_.contains(path)) suites_.emplace(path, SuiteFile::read(path));
  const SuiteEntry entry = suites_.at(path).entryOf(replay);
  return !entry.expectations.empty() || !entry.excuses.empty();
}

}  // namespace replay
