#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "os/paths.h"

namespace replay::cli {

/// Whether git is running this command line to show a file from its history as text. It appends
/// the path of a temporary copy, and gives up the whole log on any exit status but 0.
inline bool isGitTextconv(const std::vector<std::string>& words) {
  if (words.size() < 2 || std::getenv("GIT_EXEC_PATH") == nullptr) return false;
  const bool printsText = words.front() == "inspect" ||
                          (words.front() == "convert" && std::ranges::count(words, "-") > 0);
  return printsText && os::fileNameOf(os::folderOf(words.back())).starts_with("git-blob-");
}

}  // namespace replay::cli
