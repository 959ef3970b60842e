#include "cli/pages/sharing.h"

#include <algorithm>
#include <set>

#include "os/paths.h"
#include "report/machine_paths.h"

namespace replay::cli {

std::string asShared(const std::string& path, std::size_t parts) {
  if (os::madeRelative(path) == os::normalPath(path) || path.starts_with('.')) return path;
  const std::string name = os::fileNameOf(path);
  return parts == 1 ? name : os::joinPath(os::fileNameOf(os::folderOf(path)), name);
}

std::vector<std::string> allAsShared(const std::vector<std::string>& paths) {
  std::set<std::string> names;
  for (const std::string& path : paths) names.insert(asShared(path));
  std::vector<std::string> shared;
  shared.reserve(paths.size());
  for (const std::string& path : paths)
    shared.push_back(asShared(path, names.size() < paths.size() ? 2 : 1));
  return shared;
}

std::string withoutCommandsOf(const Job& job, const std::string& text) {
  // One command may be the start of the other, so the longer one goes first.
  const auto [first, last] = std::minmax(job.model.name, job.otherBuild);
  return report::withoutCommand(report::withoutCommand(text, last), first);
}

}  // namespace replay::cli
