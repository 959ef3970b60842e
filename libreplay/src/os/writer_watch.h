#pragma once

// Lets the follower of a growing file tell a writer that has died from one that is only quiet.

#include "os/file.h"

namespace replay::os {

/// Marks `file` as being written, until it is closed. Does nothing where locks do not work.
void announceWriter(const Descriptor& file);

/// Throws Error (Io) if a writer that was announced still has `path` open.
void refuseIfBeingWritten(const std::string& path);

class WriterWatch {
 public:
  explicit WriterWatch(const std::string& path);

  /// True once a writer that called announceWriter() has closed the file. If no such writer was
  /// ever seen, some other program may still be copying the file here. Then it is true only once
  /// the file is deleted.
  [[nodiscard]] bool hasLeft();

 private:
  Descriptor file_;
  bool wasSeen_ = false;
};

}  // namespace replay::os
