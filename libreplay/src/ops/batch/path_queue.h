#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace replay {

/// The paths in a list, as they arrive. They are one to a line, or each ends with a zero byte, as
/// `find -print0` writes them. Its functions throw Error (Io) if the list cannot be read.
class PathQueue {
 public:
  /// `-` is standard input.
  explicit PathQueue(const std::string& listFile);
  PathQueue(const PathQueue&) = delete;
  PathQueue& operator=(const PathQueue&) = delete;
  ~PathQueue();

  /// Waits for the next path. Returns nothing at the list's end.
  std::optional<std::string> next();
  /// Also returns nothing if none arrives in that time.
  std::optional<std::string> next(std::chrono::milliseconds longest);
  /// Waits for the next path, and also takes those that follow it with no pause of that length.
  std::vector<std::string> nextBurst(std::chrono::milliseconds pause);
  /// Whether every path has been taken.
  [[nodiscard]] bool hasEnded() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;  // With the thread that reads, which may outlive this object.
};

}  // namespace replay
