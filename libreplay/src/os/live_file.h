#pragma once

#include <functional>

#include "os/atomic_output.h"

namespace replay::os {

/// The file of a live recording. It is written in place, so that it survives a crash, and it may be
/// renamed meanwhile. The first write() creates it; if that fails, `path` is left as it was. A
/// closed pipe or a limit on file sizes throws Error (Io) and raises no signal.
class LiveFile final : public FileOutput {
 public:
  LiveFile(const std::string& path, bool overwrite)
      : FileOutput(Descriptor(), path), overwrite_(overwrite) {}

  void write(Bytes bytes) override;

  /// Opens the same file for reading from its start, even if it was renamed. Returns null for a
  /// pipe or a device, and before the first write().
  [[nodiscard]] std::unique_ptr<Input> reopen() const;

  using Rewrite = std::function<void(std::unique_ptr<Input>, std::unique_ptr<Output>)>;
  /// Replaces the file with what `rewrite` writes and commits. Does nothing and returns false for a
  /// pipe or a device, or if the file was moved and cannot be found.
  bool replace(const Rewrite& rewrite);

  /// Creates a file with no name, which can later take this one's place. Throws Error (Io).
  [[nodiscard]] std::unique_ptr<LiveFile> createReplacement() const;
  /// For a file from createReplacement(): it gets the name that `old` has now, in one step.
  void takePlaceOf(const LiveFile& old);
  /// Waits until what was written is on the disk.
  void sync() { FileOutput::commit(); }

 private:
  [[nodiscard]] std::string requirePath() const;
  void create(Bytes firstBytes);
  /// Empty if the file cannot be found.
  [[nodiscard]] std::string currentPath() const;

  std::unique_ptr<AtomicOutput> unnamed_;  // Until takePlaceOf().
  bool overwrite_;
  bool maySignal_ = true;
  std::string lastKnownPath_;  // Absolute, since a game may change its working folder.
};

}  // namespace replay::os
