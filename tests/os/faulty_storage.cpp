#include "faulty_storage.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "os/posix/storage_calls.h"

namespace replay {
namespace {

test::StorageFault* fault = nullptr;

bool fails(std::string_view call) {
  if (fault == nullptr) return false;
  const bool strikes =
      --fault->callsLeft == 0 || (fault->hasStruck && fault->repeats) || call == fault->failingCall;
  fault->hasStruck = fault->hasStruck || strikes;
  errno = ENOSPC;
  return strikes;
}

}  // namespace

test::StorageFault::StorageFault(int call, bool persists) : callsLeft(call), repeats(persists) {
  fault = this;
}
test::StorageFault::StorageFault(std::string name) : failingCall(std::move(name)) { fault = this; }
test::StorageFault::~StorageFault() { fault = nullptr; }

namespace os::storage {

ssize_t write(int file, Bytes bytes) {
  // Like a disk that is filling up, accept only part of the write before the one that fails.
  const bool isPartial = fault != nullptr && fault->callsLeft == 2;
  const std::size_t count = isPartial ? (bytes.size() + 1) / 2 : bytes.size();
  return fails("write") ? -1 : ::write(file, bytes.data(), count);
}

int close(int file) {
  ::close(file);
  return fails("close") ? -1 : 0;
}

int sync(int /*file*/) { return fails("sync") ? -1 : 0; }

int rename(const char* from, const char* to, bool /*replaces*/) {
  return fails("rename") ? -1 : ::rename(from, to);
}

int link(const char* from, const char* to) {
  return fails("link") ? -1 : ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

}  // namespace os::storage
}  // namespace replay
