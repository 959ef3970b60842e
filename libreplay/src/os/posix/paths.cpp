#include "os/paths.h"

#include <cstdlib>

#include "os/file.h"
#include "os/native_path.h"
#include "os/temporary_folder.h"

namespace replay::os {

namespace fs = std::filesystem;

fs::path nativePath(const std::string& path) { return path; }
std::string pathText(const fs::path& path) { return path; }

bool isSpecialFile(const std::string& path) { return exists(path) && !isRegularFile(path); }

std::string targetOfLink(const std::string& path) {
  std::error_code ignored;
  return fs::read_symlink(path, ignored);
}

std::string followLinks(const std::string& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) fail(path, "resolve it", error);
  // weakly_canonical() stops at a link to a file that is yet to be created.
  const std::string target = targetOfLink(resolved);
  return target.empty() ? resolved.string() : followLinks(resolved.parent_path() / target);
}

TemporaryFolder::TemporaryFolder(const std::string& parent)
    : path_(joinPath(parent, "replay-XXXXXX")) {
  if (::mkdtemp(path_.data()) == nullptr) failWithErrno(parent, "create a folder in it");
}

}  // namespace replay::os
