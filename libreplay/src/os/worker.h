#pragma once

// Worker processes: this program, started again, with a connection and some shared memory.

#include <chrono>
#include <functional>
#include <optional>

#include "os/pipe.h"
#include "os/process.h"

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
  explicit Channel(Pipe pipe = Pipe()) : pipe_(std::move(pipe)) {}

  /// If the other end is gone, that shows in the next receive().
  void send(Bytes message);
  /// Waits for a message. Returns nothing once the other end is gone.
  std::optional<Buffer> receive();
  /// Whether receive() would return at once.
  bool isReady();
  /// Waits until a channel is ready, or one of `wanted`. Returns false if none was in time, or a
  /// signal came first.
  static bool waitForAny(const std::vector<Channel*>& channels, std::chrono::milliseconds longest,
                         std::vector<Readiness> wanted = {});

 private:
  /// The size of the first message, if all of it has arrived.
  [[nodiscard]] std::optional<std::size_t> arrivedSize() const;

  Pipe pipe_;
  std::string received_;
  std::size_t taken_ = 0;
};

/// The parent's handle on a worker, which is killed when this object or this process ends.
class Worker {
 public:
  /// A `quiet` worker dumps no core. Throws Error (Io).
  Worker(const SharedMemory& memory, std::size_t number, bool quiet);

  /// Once the channel has ended: see Process::howItEnded().
  ProcessEnd howItEnded();
  [[nodiscard]] std::uint64_t memoryInUse() const { return process_->memoryInUse(); }

  Channel channel;
  Pipe output;  ///< All that it prints. It waits if this is not read.

 private:
  std::optional<Process> process_;
};

/// Whether runInCopy() would give a process that is like this one and shares nothing with it. That
/// is not so if this one has other threads, open files or shared memory, and never on Windows.
bool canCopyProcess();
/// Runs `work` in a copy of this worker, and returns its result. If the copy ends before that, this
/// process ends in the same way.
Buffer runInCopy(const std::function<Buffer()>& work);

/// The worker's side of the connection.
struct Parent {
  Channel channel;
  Descriptor sharedMemory;
  std::size_t number = 0;  ///< The one that the parent gave this worker.
};
/// Sets this process up as a worker, if that is the role that takeRole() gave.
std::optional<Parent> becomeWorker(const std::string& role);
/// The part of becomeWorker() that each system does in its own way. Afterwards this process ends
/// with its parent, leaves Ctrl-C to it, and keeps `inherited` from its own children.
void prepareAsWorker(std::int64_t parent, std::span<const DescriptorNumber> inherited, bool quiet);

}  // namespace replay::os
