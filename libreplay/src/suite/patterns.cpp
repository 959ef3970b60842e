#include "suite/patterns.h"

#include <algorithm>

#include "convert/discovery.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay {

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

std::vector<std::string> replaysMatching(const std::string& folder, std::string pattern) {
  // The file is shared between systems, so either slash has to work on all.
  std::ranges::replace(pattern, '\\', '/');
  while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
  const std::size_t wildcard = pattern.find_first_of("*?");
  const std::size_t fixed =
      wildcard == std::string::npos ? pattern.size() : pattern.rfind('/', wildcard) + 1;
  const std::string start = os::normalPath(os::joinPath(folder, pattern.substr(0, fixed)));
  if (!os::isFolder(start)) {
    return os::exists(start) && fixed == pattern.size() ? std::vector{start}
                                                        : std::vector<std::string>();
  }
  const std::string rest = pattern.substr(fixed);
  std::vector<std::string> paths;
  for (const std::string& below : replaysBelow(start, {}).replays) {
    if (rest.empty() || matchesPattern(rest, below) || matchesPattern(rest + "/**/*", below))
      paths.push_back(os::normalPath(os::joinPath(start, below)));
  }
  return paths;
}

}  // namespace replay
