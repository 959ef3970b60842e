#include "faulty_storage.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "os/file_calls.h"
#include "os/posix/storage_calls.h"

namespace replay {
namespace {

// A recorder makes these calls on several threads.
std::recursive_mutex mutex;
test::StorageFault* fault = nullptr;
std::optional<std::vector<std::pair<os::FileStamp, std::thread::id>>> syncs;
std::condition_variable_any synced;

void setFault(test::StorageFault* next) {
  const std::scoped_lock lock(mutex);
  fault = next;
}

bool fails(std::string_view call) {
  const std::scoped_lock lock(mutex);
  if (fault == nullptr) return false;
  const bool strikes =
      --fault->callsLeft == 0 || (fault->hasStruck && fault->repeats) || call == fault->failingCall;
  fault->hasStruck = fault->hasStruck || strikes;
  errno = ENOSPC;
  return strikes;
}

}  // namespace

test::StorageFault::StorageFault(int call, bool persists) : callsLeft(call), repeats(persists) {
  setFault(this);
}
test::StorageFault::StorageFault(std::string name) : failingCall(std::move(name)) {
  setFault(this);
}
test::StorageFault::~StorageFault() { setFault(nullptr); }

test::SyncLog::SyncLog() {
  const std::scoped_lock lock(mutex);
  syncs.emplace();
}

test::SyncLog::~SyncLog() {
  const std::scoped_lock lock(mutex);
  syncs.reset();
}

bool test::SyncLog::has(const std::string& path) {
  const std::scoped_lock lock(mutex);
  return syncs && std::ranges::any_of(*syncs, [&](const auto& each) {
           return each.first.isSameFileAs(os::stampOf(path));
         });
}

bool test::SyncLog::hasAnyOnThisThread() {
  const std::scoped_lock lock(mutex);
  return syncs && std::ranges::any_of(*syncs, [](const auto& each) {
           return each.second == std::this_thread::get_id();
         });
}

void test::SyncLog::await(const std::string& path) {
  std::unique_lock lock(mutex);
  synced.wait(lock, [&] { return has(path); });
}

namespace os::storage {

ssize_t write(int file, Bytes bytes) {
  const std::scoped_lock lock(mutex);
  // Like a disk that is filling up, accept only part of the write before the one that fails.
  const bool isPartial = fault != nullptr && fault->callsLeft == 2;
  const std::size_t count = isPartial ? (bytes.size() + 1) / 2 : bytes.size();
  return fails("write") ? -1 : ::write(file, bytes.data(), count);
}

int close(int file) {
  ::close(file);
  return fails("close") ? -1 : 0;
}

int sync(int file) {
  const std::scoped_lock lock(mutex);
  if (syncs) syncs->emplace_back(stampOf(Descriptor(::dup(file))), std::this_thread::get_id());
  synced.notify_all();
  return fails("sync") ? -1 : 0;
}

int rename(const char* from, const char* to, bool /*replaces*/) {
  return fails("rename") ? -1 : ::rename(from, to);
}

int link(const char* from, const char* to) {
  return fails("link") ? -1 : ::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW);
}

}  // namespace os::storage
}  // namespace replay
