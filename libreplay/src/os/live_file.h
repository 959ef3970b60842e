#pragma once

#include <functional>

#include "os/file_streams.h"

namespace replay::os {

/// The file of a live recording. It is written in place, so that it outlives a crash, and it may be
/// renamed meanwhile. It is created by the first write(); if that fails, `path` is left as it was.
/// A closed pipe or a limit on file sizes is an Error (Io), and never a signal.
class LiveFile final : public FileOutput {
 public:
  LiveFile(const std::string& path, bool overwrite)
      : FileOutput(Descriptor(), path), overwrite_(overwrite) {}

  void write(Bytes bytes) override;

  /// Reads this very file from its start, under the name that it has by now. Null for a pipe or a
  /// device, and before the first write().
  [[nodiscard]] std::unique_ptr<Input> reopen() const;

  using Rewrite = std::function<void(std::unique_ptr<Input>, std::unique_ptr<Output>)>;
  /// Replaces the file with what `rewrite` writes and commits. False, with nothing done, for a pipe
  /// or a device, or if the file was moved to where it cannot be found.
  bool replace(const Rewrite& rewrite);

 private:
  void create(Bytes firstBytes);
  /// Empty if the file cannot be found.
  [[nodiscard]] std::string currentPath() const;

  bool overwrite_;
  bool maySignal_ = true;
  std::string lastKnownPath_;  // Absolute, since a game may change its working folder.
};

}  // namespace replay::os
