#pragma once

#include <string>

namespace replay::os {

/// A new folder for this user alone, removed with all that is in it.
class TemporaryFolder {
 public:
  /// Throws Error (Io).
  explicit TemporaryFolder(const std::string& parent);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace replay::os
