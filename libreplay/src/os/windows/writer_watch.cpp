#include "os/writer_watch.h"

#include "os/file_calls.h"
#include "os/paths.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

OVERLAPPED positionOf(LockByte byte) {
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(byte);
  position.OffsetHigh = 0x7fffffff;
  return position;
}

bool lock(const Descriptor& file, LockByte byte, DWORD flags) {
  OVERLAPPED position = positionOf(byte);
  return ::LockFileEx(handleOf(file), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &position);
}

}  // namespace

Descriptor openToWatch(const std::string& path) {
  return isRegularFile(path) ? openShared(path, GENERIC_READ) : Descriptor();
}

std::optional<bool> isLocked(const Descriptor& file, LockByte byte) {
  if (!lock(file, byte, 0)) {
    return ::GetLastError() == ERROR_LOCK_VIOLATION ? std::optional(true) : std::nullopt;
  }
  unlock(file, byte);
  return false;
}

void waitForLock(const Descriptor& file) {
  OVERLAPPED position = positionOf(LockByte::Writer);
  ::LockFileEx(handleOf(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &position);
}

void lockIfFree(const Descriptor& file, LockByte byte) {
  lock(file, byte, LOCKFILE_EXCLUSIVE_LOCK);
}

void unlock(const Descriptor& file, LockByte byte) {
  OVERLAPPED position = positionOf(byte);
  if (isRegularFile(file)) ::UnlockFileEx(handleOf(file), 0, 1, 0, &position);
}

}  // namespace replay::os
