#include "suite/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "os/paths.h"
#include "suite/patterns.h"

namespace replay {
namespace {

std::vector<std::string> requireMatches(const SuiteFile& file, const Pattern& pattern) {
  std::vector<std::string> paths = replaysMatching(file.folder, pattern.text);
  if (!paths.empty()) return paths;
  throw Error(
      ErrorCode::BadInput, pattern.place,
      fmt::format("\"{}\" matches no replay; paths start from this file's folder", pattern.text));
}

}  // namespace

Suite::Suite(SuiteFile file) : file_(std::move(file)) {
  for (const Pattern& pattern : file_.replays) {
    for (std::string& path : requireMatches(file_, pattern)) {
      if (entries_.try_emplace(os::followLinks(path)).second) replays_.push_back(std::move(path));
    }
  }
  for (const SuiteFile::Expect& expect : file_.expects) {
    for (SuiteEntry* entry : entriesOf(expect.replays.empty() ? file_.replays : expect.replays))
      std::ranges::copy(expect.expectations, std::back_inserter(entry->expectations));
  }
  for (const SuiteFile::Quarantine& quarantine : file_.quarantines) {
    for (SuiteEntry* entry : entriesOf(quarantine.replays))
      entry->quarantineReason = entry->excuses[quarantine.verdict] = quarantine.reason;
  }
}

std::vector<SuiteEntry*> Suite::entriesOf(std::span<const Pattern> patterns) {
  std::set<SuiteEntry*> entries;
  for (const Pattern& pattern : patterns) {
    bool isInSuite = false;
    for (const std::string& path : requireMatches(file_, pattern)) {
      const std::string key = os::followLinks(path);
      if (!file_.replays.empty() && !entries_.contains(key)) continue;
      isInSuite = true;
      entries.insert(&entries_[key]);
    }
    if (isInSuite) continue;
    throw Error(ErrorCode::BadInput, pattern.place,
                fmt::format("\"{}\" matches no replay of the suite, so it would never be "
                            "checked; add it to the replays at the top",
                            pattern.text));
  }
  return {entries.begin(), entries.end()};
}

SuiteEntry Suite::entryOf(const std::string& path) const {
  if (!os::isRegularFile(path)) return {};
  const auto found = entries_.find(os::followLinks(path));
  return found != entries_.end() ? found->second : SuiteEntry();
}

bool Suite::names(const std::string& path) const {
  return entries_.contains(os::followLinks(path));
}

}  // namespace replay
