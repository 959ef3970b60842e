#include "os/writer_watch.h"

#include "os/file_calls.h"
#include "os/paths.h"
#include "os/windows/system.h"

namespace replay::os {
namespace {

/// The lock that marks a file as being written covers one byte far past the end, because nobody
/// else can read locked bytes.
OVERLAPPED writersByte() {
  OVERLAPPED position{};
  position.OffsetHigh = 0x7fffffff;
  return position;
}

bool lock(const Descriptor& file, DWORD flags) {
  OVERLAPPED position = writersByte();
  return ::LockFileEx(handleOf(file), flags | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &position);
}

}  // namespace

Descriptor openToWatch(const std::string& path) {
  return isRegularFile(path) ? openShared(path, GENERIC_READ) : Descriptor();
}

std::optional<bool> hasWriter(const Descriptor& file) {
  if (!lock(file, 0)) {
    return ::GetLastError() == ERROR_LOCK_VIOLATION ? std::optional(true) : std::nullopt;
  }
  OVERLAPPED position = writersByte();
  ::UnlockFileEx(handleOf(file), 0, 1, 0, &position);
  return false;
}

void waitForLock(const Descriptor& file) {
  OVERLAPPED position = writersByte();
  ::LockFileEx(handleOf(file), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &position);
}

void announceWriter(const Descriptor& file) { lock(file, LOCKFILE_EXCLUSIVE_LOCK); }

}  // namespace replay::os
