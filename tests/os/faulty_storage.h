#pragma once

// These tests link faulty_storage.cpp in place of os/storage_calls.cpp.

#include <string>

namespace replay::test {

/// While it exists, storage calls fail as on a full disk.
struct StorageFault {
  /// Fails call number `call`, counting from 1. If `persists` is set, all later calls fail too.
  StorageFault(int call, bool persists);
  /// Every call of that name fails, such as "close".
  explicit StorageFault(std::string name);
  StorageFault(const StorageFault&) = delete;
  StorageFault& operator=(const StorageFault&) = delete;
  ~StorageFault();

  int callsLeft = -1;
  bool repeats = false;
  std::string failingCall;
  bool hasStruck = false;
};

/// While it exists, it notes each file and folder that is synced.
struct SyncLog {
  SyncLog();
  SyncLog(const SyncLog&) = delete;
  SyncLog& operator=(const SyncLog&) = delete;
  ~SyncLog();

  [[nodiscard]] static bool has(const std::string& path);
  [[nodiscard]] static bool hasAnyOnThisThread();
  /// Waits until has(path).
  static void await(const std::string& path);
};

}  // namespace replay::test
