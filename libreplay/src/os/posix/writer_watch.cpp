#include "os/writer_watch.h"

#include <limits>

#include "os/posix/files.h"

namespace replay::os {
namespace {

/// The lock that marks a file as being written. It covers one byte far past the end, because some
/// network file systems stop readers from reading locked bytes.
struct flock writersLock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  lock.l_start = std::numeric_limits<off_t>::max() - 1;
  lock.l_len = 1;
  return lock;
}

}  // namespace

Descriptor openToWatch(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::optional<bool> hasWriter(const Descriptor& file) {
  struct flock lock = writersLock();
  if (::fcntl(file.number(), F_OFD_GETLK, &lock) != 0) return std::nullopt;
  return lock.l_type != F_UNLCK;
}

void waitForLock(const Descriptor& file) {
  struct flock lock = writersLock();
  uninterrupted([&] { return ::fcntl(file.number(), F_OFD_SETLKW, &lock); });
}

void announceWriter(const Descriptor& file) {
  struct flock lock = writersLock();
  ::fcntl(file.number(), F_OFD_SETLK, &lock);
}

}  // namespace replay::os
