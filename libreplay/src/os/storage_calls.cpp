#include "os/storage_calls.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

namespace replay::os::storage {

ssize_t write(int file, Bytes bytes) { return ::write(file, bytes.data(), bytes.size()); }
int sync(int file) { return ::fsync(file); }
int rename(const char* from, const char* to) { return ::rename(from, to); }

int link(const char* from, const char* to) {
  return ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

}  // namespace replay::os::storage
