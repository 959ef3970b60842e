#pragma once

// Lets the follower of a growing file tell a writer that has died from one that is only quiet.

#include "os/file.h"

namespace replay::os {

/// Shows that `file` is being written, until it is closed. Does nothing where locks do not work.
void announceWriter(const Descriptor& file);

/// Throws Error (Io) if a writer that was announced still has `path` open.
void refuseIfBeingWritten(const std::string& path);

class WriterWatch {
 public:
  explicit WriterWatch(const std::string& path);

  /// True once a writer that was announced has closed the file. One that was never seen, such as a
  /// program that copies the file here, may write more for as long as the file has a name.
  [[nodiscard]] bool hasLeft();

 private:
  Descriptor file_;
  bool wasSeen_ = false;
};

}  // namespace replay::os
