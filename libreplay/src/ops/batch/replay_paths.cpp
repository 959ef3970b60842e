#include "ops/batch/replay_paths.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "convert/discovery.h"
#include "core/text.h"
#include "ops/batch/path_queue.h"
#include "os/paths.h"

namespace replay {
namespace {

std::string skippedNote(const std::string& folder, std::span<const std::string> files) {
  const auto shown = files.first(std::min<std::size_t>(files.size(), 10));
  return fmt::format(
      "{}: skipped {} not known as a replay by name: {}{}", folder, counted(files.size(), "file"),
      fmt::join(shown, ", "),
      shown.size() < files.size() ? fmt::format(" and {} more", files.size() - shown.size()) : "");
}

}  // namespace

bool ReplayPaths::isBatch() const {
  return paths.size() > 1 || !listFile.empty() || std::ranges::any_of(paths, os::isFolder);
}

std::vector<InputFile> ReplayPaths::expand(const ReadOptions& options, const OnNote& note) const {
  std::vector<std::string> all = paths;
  if (!listFile.empty()) {
    for (PathQueue list(listFile); std::optional<std::string> path = list.next();)
      all.push_back(std::move(*path));
  }
  if (all.empty()) throw Error(ErrorCode::BadInput, "no replay was named; give a file or a folder");
  std::vector<InputFile> files;
  for (const std::string& path : all) {
    const auto [found, headerless, others] =
        os::isFolder(path) ? replaysBelow(path, options) : FoundReplays();
    if (notesOtherFiles && !others.empty()) note(skippedNote(path, others));
    if (!headerless.empty()) {
      note(fmt::format("{}: left out {} with no replay's header, such as {}", path,
                       counted(headerless.size(), ".jsonl file"), headerless.front()));
    }
    // A folder with no replay stays, to fail in its turn when it is opened.
    if (found.empty()) files.push_back({path, os::fileNameOf(path)});
    for (const std::string& relative : found) {
      files.push_back({os::joinPath(path, relative), relative});
    }
  }
  return files;
}

}  // namespace replay
