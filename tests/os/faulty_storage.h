#pragma once

// These tests link faulty_storage.cpp in place of os/storage_calls.cpp.

#include <string>

namespace replay::test {

/// Makes storage calls fail with a full disk, for as long as it lasts.
struct StorageFault {
  /// The call of that number fails, counting from 1, and if the fault `persists`, all after it.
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
