#pragma once

// Lets the follower of a growing file tell a writer that has died from one that is only quiet.

#include "os/file.h"

namespace replay::os {

/// Marks `file` as being written, until it is closed. Does nothing where locks do not work. Set
/// `willReplaceIt` if the writer is going to carry on in another file of the same name.
void announceWriter(const Descriptor& file, bool willReplaceIt);
void withdrawWriter(const Descriptor& file);

/// Whether `path` has a writer that is going to replace it.
bool isToBeReplaced(const std::string& path);
/// Throws Error (Io) if a writer that was announced still has `path` open.
void refuseIfBeingWritten(const std::string& path);

/// Waits for its turn to lock `path`, and creates that if it is missing. Other processes that lock
/// it then wait until the result is closed. Throws Error (Io).
[[nodiscard]] Descriptor lockFile(const std::string& path);

class WriterWatch {
 public:
  /// Set `wasAnnounced` if the file is known to have had such a writer.
  explicit WriterWatch(const std::string& path, bool wasAnnounced = false);

  /// True once a writer that called announceWriter() has closed the file. If no such writer was
  /// ever seen, some other program may still be copying the file here. Then it is true only once
  /// the file is deleted.
  [[nodiscard]] bool hasLeft();

 private:
  Descriptor file_;
  bool wasSeen_;
};

}  // namespace replay::os
