#pragma once

#include "core/json.h"
#include "os/child_process.h"
#include "replay/error.h"

namespace replay {

/// The connection to a game in another process. It turns each way in which that can fail into an
/// Error that ends with the last lines of the game's standard error.
class Connection {
 public:
  Connection(const os::Launch& launch, std::chrono::milliseconds timeout,
             std::function<bool()> shouldStop)
      : child_(launch), timeout_(timeout), shouldStop_(std::move(shouldStop)) {}

  void send(std::string_view line);
  /// The next answer, an object that lasts until the next call. Throws Error: Crashed or Timeout.
  /// `following` is how many more are on their way.
  const Json& receive(std::size_t following);
  /// Receives the first answer. It skips the banners that engines and libraries print as they
  /// start.
  const Json& receiveGreeting();
  /// Lets a game that is idle end by itself.
  void close() { child_.dismiss(); }

  /// `problem`, and the end of what the game wrote to standard error.
  [[nodiscard]] Error failure(ErrorCode code, const std::string& problem);

 private:
  std::string_view nextLine(std::chrono::milliseconds timeout);
  void letAnswersGather(std::size_t following);
  const Json& parse(std::string_view line);

  os::ChildProcess child_;
  std::chrono::milliseconds timeout_;
  std::function<bool()> shouldStop_;
  os::ChildProcess::Clock::time_point sentAt_;
  std::size_t answered_ = 0;
  JsonDocument document_;
};

}  // namespace replay
