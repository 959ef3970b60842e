#pragma once

// Forked copies of this process, and the means to talk to them.

#include <chrono>
#include <functional>
#include <optional>

#include "os/file.h"

namespace replay::os {

/// How many processors this process may use.
std::size_t coreCount();

/// Zeroed memory that stays shared with the workers forked after it was made.
std::shared_ptr<void> sharedMemory(std::size_t bytes);

/// A T in such memory. Its destructor is not run.
template <typename T>
std::shared_ptr<T> makeShared() {
  const std::shared_ptr<void> memory = sharedMemory(sizeof(T));
  return {memory, new (memory.get()) T};
}

/// One end of a connection that carries whole messages.
class Channel {
 public:
  struct Message {
    std::uint8_t type = 0;
    Buffer body;
  };

  explicit Channel(Descriptor socket = Descriptor()) : socket_(std::move(socket)) {}

  /// If the other end is gone, that shows in the next receive().
  void send(std::uint8_t type, Bytes body);
  /// Waits for a message; nothing once the other end is gone.
  std::optional<Message> receive();
  /// Whether there is a message, or the end, to receive now.
  bool hasMessage() {
    Channel* const self = this;
    return !waitForAny({&self, 1}, {}).empty();
  }

  /// The positions of those with a message or an end to receive; none if a signal came first.
  static std::vector<std::size_t> waitForAny(std::span<Channel* const> channels,
                                             std::chrono::milliseconds most);

 private:
  Descriptor socket_;
};

/// A forked copy of this process, which must have one thread. It is killed when this object or
/// this process ends, however that happens. What it prints goes to standard error.
class Worker {
 public:
  /// The copy runs `main` and exits. A `quiet` one prints nothing and dumps no core.
  Worker(const std::function<void(Channel&)>& main, bool quiet);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] Channel& channel() { return channel_; }
  /// Once its channel has ended: how it did, such as "died of SIGSEGV (Segmentation fault)".
  std::string fate();

 private:
  int stop();

  Channel channel_;
  int id_ = -1;
};

}  // namespace replay::os
