#pragma once

#include <chrono>
#include <optional>
#include <span>

#include "os/file.h"

namespace replay::os {

/// Something to wait for. It is valid until the next call on the pipe or socket that gave it.
struct Readiness {
  DescriptorNumber number = -1;  ///< If it is -1, there is nothing to wait for.
  bool toSend = false;
};
/// Returns false if none was ready in time, or a signal came first.
bool waitForAny(std::span<const Readiness> wanted, std::chrono::milliseconds longest);

/// Our end of a pipe to another process. None of its calls waits.
class Pipe {
 public:
  enum class Direction { ToChild, FromChild, Both };
  /// Returns our end, and puts the other into `theirs`. Throws Error (Io).
  static Pipe create(Direction direction, Descriptor& theirs);

  Pipe() = default;
  /// For the other end of a pipe that goes both ways.
  explicit Pipe(Descriptor end);

  /// False once receive() has reached the end.
  [[nodiscard]] bool isOpen() const { return end_ != nullptr; }
  /// Appends what has arrived. Returns whether there was anything.
  bool receive(std::string& into);
  /// How much of `bytes` was taken; nothing if the other end is gone. The next call has to begin
  /// with the bytes that were not taken.
  std::optional<std::size_t> send(Bytes bytes);
  /// Whether the other end has yet to read some of what was sent. False where that cannot be told.
  [[nodiscard]] bool holdsUnreadBytes() const;
  Readiness readyToReceive();
  Readiness readyToSend();

 private:
  struct End;
  std::shared_ptr<End> end_;
};

}  // namespace replay::os
