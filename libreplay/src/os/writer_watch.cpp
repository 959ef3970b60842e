#include "os/writer_watch.h"

#include <fcntl.h>

#include <limits>

namespace replay::os {
namespace {

/// On a byte that no file has, since some network file systems keep readers out of locked ones.
struct flock writersLock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = std::numeric_limits<off_t>::max() - 1;
  lock.l_len = 1;
  return lock;
}

}  // namespace

void announceWriter(const Descriptor& file) {
  struct flock lock = writersLock();
  ::fcntl(file.number(), F_OFD_SETLK, &lock);
}

WriterWatch::WriterWatch(const std::string& path)
    : file_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {}

bool WriterWatch::hasLeft() {
  struct flock lock = writersLock();
  if (::fcntl(file_.number(), F_OFD_GETLK, &lock) != 0) return false;
  const bool isThere = lock.l_type != F_UNLCK;
  wasSeen_ = wasSeen_ || isThere;
  return wasSeen_ && !isThere;
}

}  // namespace replay::os
