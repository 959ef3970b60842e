#include "suite/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "os/paths.h"
#include "suite/patterns.h"

namespace replay {
namespace {

std::vector<std::string> requireMatches(ReplayFinder& finder, const Pattern& pattern) {
  std::vector<std::string> paths = finder.matching(pattern.text);
  if (!paths.empty()) return paths;
  throw Error(
      ErrorCode::BadInput, pattern.place,
      fmt::format("\"{}\" matches no replay; paths start from this file's folder", pattern.text));
}

}  // namespace

Suite::Suite(SuiteFile file) : file_(std::move(file)) {
  ReplayFinder finder(file_.folder);
  for (const Pattern& pattern : file_.replays) {
    for (std::string& path : requireMatches(finder, pattern)) {
      if (patterns_.try_emplace(os::followLinks(path), std::vector<std::string>{""}).second)
        replays_.push_back(std::move(path));
    }
  }
  Tables& forAll = tables_[""];
  for (std::size_t position = 0; position < file_.expects.size(); ++position) {
    const std::vector<Pattern>& patterns = file_.expects[position].replays;
    if (patterns.empty()) forAll.expects.push_back(position);
    for (const Pattern& pattern : patterns) tablesWith(pattern, finder).expects.push_back(position);
  }
  for (std::size_t position = 0; position < file_.quarantines.size(); ++position) {
    for (const Pattern& pattern : file_.quarantines[position].replays)
      tablesWith(pattern, finder).quarantines.push_back(position);
  }
}

Suite::Tables& Suite::tablesWith(const Pattern& pattern, ReplayFinder& finder) {
  const auto [found, isNew] = tables_.try_emplace(pattern.text);
  if (!isNew) return found->second;
  bool isInSuite = false;
  for (const std::string& path : requireMatches(finder, pattern)) {
    const std::string key = os::followLinks(path);
    if (!file_.replays.empty() && !patterns_.contains(key)) continue;
    isInSuite = true;
    patterns_[key].push_back(pattern.text);
  }
  if (isInSuite) return found->second;
  throw Error(ErrorCode::BadInput, pattern.place,
              fmt::format("\"{}\" matches no replay of the suite, so it would never be "
                          "checked; add it to the replays at the top",
                          pattern.text));
}

SuiteEntry Suite::entryOf(const std::string& path) const {
  if (!os::isRegularFile(path)) return {};
  const auto found = patterns_.find(os::followLinks(path));
  if (found == patterns_.end()) return {};
  std::set<std::size_t> expects;
  std::set<std::size_t> quarantines;
  for (const std::string& pattern : found->second) {
    const Tables& tables = tables_.at(pattern);
    expects.insert(tables.expects.begin(), tables.expects.end());
    quarantines.insert(tables.quarantines.begin(), tables.quarantines.end());
  }
  SuiteEntry entry;
  for (const std::size_t position : expects)
    std::ranges::copy(file_.expects[position].expectations, std::back_inserter(entry.expectations));
  for (const std::size_t position : quarantines) {
    const SuiteFile::Quarantine& quarantine = file_.quarantines[position];
    entry.quarantineReason = entry.excuses[quarantine.verdict] = quarantine.reason;
  }
  return entry;
}

bool Suite::names(const std::string& path) const {
  return patterns_.contains(os::followLinks(path));
}

}  // namespace replay
