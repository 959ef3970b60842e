#pragma once

#include "os/file.h"

namespace replay::os {

/// Keeps other processes that lock the same path waiting, until this object or this process ends.
class FileLock {
 public:
  /// Creates the file if it is missing, and waits for its turn. Throws Error (Io).
  explicit FileLock(const std::string& path);

 private:
  Descriptor file_;
};

}  // namespace replay::os
