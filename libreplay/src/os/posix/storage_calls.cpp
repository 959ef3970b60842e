#include "os/posix/storage_calls.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace replay::os::storage {

ssize_t write(int file, Bytes bytes) { return ::write(file, bytes.data(), bytes.size()); }
int sync(int file) { return ::fsync(file); }
int close(int file) { return ::close(file); }

int rename(const char* from, const char* to, bool replaces) {
  if (!replaces) {
    // An old C library has neither renameat2() nor the flag's name.
    constexpr unsigned noReplace = 1;
    const auto result =
        static_cast<int>(::syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, noReplace));
    if (result == 0 || errno == EEXIST) return result;
  }
  return ::rename(from, to);
}

int link(const char* from, const char* to) {
  return ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

}  // namespace replay::os::storage
