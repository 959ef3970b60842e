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

}  // namespace replay::test
