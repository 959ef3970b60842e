#include "suite/patterns.h"

#include <algorithm>
#include <set>
#include <span>

#include "convert/discovery.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay {
namespace {

/// Texts that every match has, once it has a slash at both ends.
std::vector<std::string> fixedPartsOf(std::string_view pattern) {
  std::vector<std::string> parts = {"/"};
  while (!pattern.empty()) {
    // With no folders, what is before and after `**/` joins up.
    const bool isFolders = pattern.starts_with("**/");
    if (isFolders || pattern.front() == '*' || pattern.front() == '?') {
      parts.emplace_back(isFolders && parts.back().ends_with('/') ? "/" : "");
    } else {
      parts.back() += pattern.front();
    }
    pattern.remove_prefix(isFolders ? 3 : 1);
  }
  // The slash at the end may be the one that a last `**/` has left.
  if (!parts.back().ends_with('/')) parts.back() += '/';
  return parts;
}

}  // namespace

bool matchesPattern(std::string_view pattern, std::string_view path) {
  // Each entry says whether the pattern so far matches that many bytes of the path.
  std::vector<bool> reached(path.size() + 1);
  reached[0] = true;
  while (!pattern.empty()) {
    const bool isFolders = pattern.starts_with("**/");
    const char symbol = pattern.front();
    pattern.remove_prefix(isFolders ? 3 : 1);
    std::vector<bool> next = symbol == '*' ? reached : std::vector<bool>(reached.size());
    bool anyReached = false;
    for (std::size_t at = 0; at < path.size(); ++at) {
      anyReached = anyReached || reached[at];
      if (isFolders) {
        if (anyReached && path[at] == '/') next[at + 1] = true;
      } else if (symbol == '*') {
        if (next[at] && path[at] != '/') next[at + 1] = true;
      } else if (reached[at] && symbol == '?' && path[at] != '/') {
        next[at + std::max<std::size_t>(firstCharacter(path.substr(at)).length, 1)] = true;
      } else if (reached[at] && symbol == path[at]) {
        next[at + 1] = true;
      }
    }
    reached = std::move(next);
  }
  return reached.back();
}

ReplayFinder::Listing::Listing(const std::string& folder) {
  for (const std::string& path : replaysBelow(folder, {}).replays)
    paths_.push_back('/' + path + '/');
}

void ReplayFinder::Listing::sortSuffixes() {
  for (std::uint32_t path = 0; path < paths_.size(); ++path) {
    for (std::uint32_t offset = 0; offset < paths_[path].size(); ++offset)
      suffixes_.push_back({path, offset});
  }
  std::ranges::sort(suffixes_, {}, [&](Suffix suffix) { return textOf(suffix); });
}

std::vector<std::string_view> ReplayFinder::Listing::candidatesFor(std::string_view pattern) {
  // Sorting costs as much as matching a few patterns against every path.
  constexpr int searchesBeforeSorting = 4;
  if (searches_++ == searchesBeforeSorting) sortSuffixes();
  std::span<const Suffix> rarest = suffixes_;
  for (const std::string& part : fixedPartsOf(pattern)) {
    const auto start = [&](Suffix suffix) { return textOf(suffix).substr(0, part.size()); };
    const std::span<const Suffix> found(std::ranges::lower_bound(suffixes_, part, {}, start),
                                        std::ranges::upper_bound(suffixes_, part, {}, start));
    if (found.size() < rarest.size()) rarest = found;
  }
  std::vector<std::string_view> candidates;
  const auto add = [&](std::string_view path) {
    candidates.push_back(path.substr(1, path.size() - 2));
  };
  if (suffixes_.empty()) std::ranges::for_each(paths_, add);
  std::set<std::uint32_t> positions;
  for (const Suffix suffix : rarest) positions.insert(suffix.path);
  for (const std::uint32_t position : positions) add(paths_[position]);
  return candidates;
}

std::vector<std::string> ReplayFinder::matching(std::string pattern) {
  // The file is shared between systems, so either slash has to work on all.
  std::ranges::replace(pattern, '\\', '/');
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
  const std::size_t wildcard = pattern.find_first_of("*?");
  const std::size_t fixed =
      wildcard == std::string::npos ? pattern.size() : pattern.rfind('/', wildcard) + 1;
  const std::string start = os::normalPath(os::joinPath(folder_, pattern.substr(0, fixed)));
  if (!os::isFolder(start)) {
    return os::exists(start) && fixed == pattern.size() ? std::vector{start}
                                                        : std::vector<std::string>();
  }
  const std::string rest = pattern.substr(fixed);
  std::vector<std::string> paths;
  for (const std::string_view below :
       listings_.try_emplace(start, start).first->second.candidatesFor(rest)) {
    if (rest.empty() || matchesPattern(rest, below) || matchesPattern(rest + "/**/*", below))
      paths.push_back(os::normalPath(os::joinPath(start, std::string(below))));
  }
  return paths;
}

}  // namespace replay
