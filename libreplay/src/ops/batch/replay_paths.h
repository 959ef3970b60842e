#pragma once

#include "jobs/job.h"
#include "replay/convert.h"

namespace replay {

struct InputFile {
  std::string path;
  std::string relative;  ///< Its path below the folder that was named, or else just its name.
};

/// Any number of replays: files, folders, and lists of those.
struct ReplayPaths {
  std::vector<std::string> paths;
  std::string listFile;  ///< A file with further paths. May be empty.
  /// Whether expand() names the files in a folder that it does not take for replays.
  bool notesOtherFiles = false;

  /// Whether it can stand for more than one replay, however many it does today.
  [[nodiscard]] bool isBatch() const;
  [[nodiscard]] bool namesAny() const { return !paths.empty() || !listFile.empty(); }
  /// Throws Error (BadInput) if none was named.
  [[nodiscard]] std::vector<InputFile> expand(const ReadOptions& options, const OnNote& note) const;
};

}  // namespace replay
