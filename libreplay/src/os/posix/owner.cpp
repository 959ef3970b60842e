#include "os/owner.h"

#include <sys/stat.h>
#include <unistd.h>

namespace replay::os {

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
