#pragma once

// Worker processes: this program, started again, with a connection and some shared memory.

#include <chrono>
#include <optional>

#include "os/file.h"

namespace replay::os {

/// How many processors this process may use.
std::size_t coreCount();

/// Zeroed memory that a process shares with its workers.
class SharedMemory {
 public:
  /// Maps `file`, or new memory if no file is given.
  explicit SharedMemory(std::size_t size, Descriptor file = Descriptor());

  [[nodiscard]] void* start() const { return mapping_.get(); }
  [[nodiscard]] const Descriptor& file() const { return file_; }

 private:
  Descriptor file_;
  std::shared_ptr<void> mapping_;
};

/// One end of a connection that carries whole messages.
class Channel {
 public:
  explicit Channel(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  /// If the other end is gone, that shows in the next receive().
  void send(Bytes message);
  /// Waits for a message. Returns nothing once the other end is gone.
  std::optional<Buffer> receive();
  /// Whether receive() would return at once.
  bool isReady() { return waitForAny({this}, {}); }
  /// Waits until one of them is ready. Returns false if none was in time, or a signal came first.
  static bool waitForAny(const std::vector<Channel*>& channels, std::chrono::milliseconds longest);

 private:
  Descriptor socket_;
};

/// The parent's handle on a worker, which is killed when this object or this process ends. What the
/// worker prints goes to standard error.
class Worker {
 public:
  /// A `quiet` worker prints nothing and dumps no core. Throws Error (Io).
  Worker(const SharedMemory& memory, std::size_t number, bool quiet);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Once the channel has ended: such as "died of SIGSEGV (Segmentation fault)".
  std::string howItEnded();

  Channel channel;

 private:
  int stop();

  int id_ = -1;
};

/// The worker's side of the connection.
struct Parent {
  Channel channel;
  Descriptor sharedMemory;
  std::size_t number = 0;  ///< The one that the parent gave this worker.
};
/// Sets this process up as a worker, if that is the role that takeRole() gave.
std::optional<Parent> becomeWorker(const std::string& role);

}  // namespace replay::os
