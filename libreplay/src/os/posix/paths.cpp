#include "os/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "os/file.h"
#include "os/native_path.h"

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

bool belongsToStranger(const std::string& path) {
  struct stat here {};
  const uid_t host = ::stat(".", &here) == 0 ? here.st_uid : ::geteuid();
  const auto isStrange = [&](const struct stat& file) {
    return file.st_uid != ::geteuid() && file.st_uid != host;
  };
  struct stat link {};
  struct stat target {};
  return (::lstat(path.c_str(), &link) == 0 && isStrange(link)) ||
         (::stat(path.c_str(), &target) == 0 && isStrange(target));
}

}  // namespace replay::os
