#include "ops/batch/replay_paths.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "convert/discovery.h"
#include "core/byte_order_mark.h"
#include "core/text.h"
#include "os/paths.h"

namespace replay {
namespace {

/// The paths are one to a line, or each ends with a zero byte, as `find -print0` writes them.
std::vector<std::string> pathsListedIn(std::string_view list) {
  const char separator = list.find('\0') != std::string_view::npos ? '\0' : '\n';
  list = withoutByteOrderMark(list);
  std::vector<std::string> paths;
  while (!list.empty()) {
    std::string_view path = list.substr(0, list.find(separator));
    list.remove_prefix(std::min(list.size(), path.size() + 1));
    if (separator == '\n' && path.ends_with('\r')) path.remove_suffix(1);
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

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

bool ReplayPaths::names(const std::string& path) const {
  return std::ranges::count(paths, path) > 0;
}

std::vector<InputFile> ReplayPaths::expand(const ReadOptions& options, const OnNote& note) const {
  std::vector<std::string> all = paths;
  if (!listFile.empty()) {
    for (std::string& path : pathsListedIn(os::readFileOrStandardInput(listFile)))
      all.push_back(std::move(path));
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
