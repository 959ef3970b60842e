#include "os/writer_watch.h"

#include <limits>

#include "os/posix/files.h"

namespace replay::os {
namespace {

struct flock lockOn(LockByte byte, short type) {
  struct flock lock {};
  lock.l_type = type;
  lock.l_start = std::numeric_limits<off_t>::max() - 1 - static_cast<int>(byte);
  lock.l_len = 1;
  return lock;
}

}  // namespace

Descriptor openToWatch(const std::string& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

std::optional<bool> isLocked(const Descriptor& file, LockByte byte) {
  struct flock lock = lockOn(byte, F_WRLCK);
  if (::fcntl(file.number(), F_OFD_GETLK, &lock) != 0) return std::nullopt;
  return lock.l_type != F_UNLCK;
}

void waitForLock(const Descriptor& file) {
  struct flock lock = lockOn(LockByte::Writer, F_WRLCK);
  uninterrupted([&] { return ::fcntl(file.number(), F_OFD_SETLKW, &lock); });
}

void lockIfFree(const Descriptor& file, LockByte byte) {
  // The lock is a shared one, so that a writer can pass it to another descriptor without a gap.
  struct flock lock = lockOn(byte, F_RDLCK);
  ::fcntl(file.number(), F_OFD_SETLK, &lock);
}

void unlock(const Descriptor& file, LockByte byte) {
  struct flock lock = lockOn(byte, F_UNLCK);
  ::fcntl(file.number(), F_OFD_SETLK, &lock);
}

}  // namespace replay::os
