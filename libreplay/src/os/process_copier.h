#pragma once

#include <chrono>
#include <functional>
#include <optional>

#include "os/worker.h"

namespace replay::os {

/// Runs work in throw-away copies of this process, one at a time. A copy changes no file, and
/// ends with this process. It may use the same object for copies of its own.
class ProcessCopier {
 public:
  /// What keeps a copy from being a faithful and harmless one.
  enum class Obstacle : std::uint8_t { None, System, Threads, SharedMemory };
  static Obstacle findObstacle();

  /// Only call this if there is no obstacle. Throws Error (Io).
  ProcessCopier() : result_(mostResultBytes + sizeof(Header)) {}

  /// Returns what `work` does, which lasts until the next call. Returns nothing if it throws,
  /// crashes or takes too long, or if the system refuses the copy. Nothing is allocated here, and
  /// nothing in the copy before `work`.
  std::optional<std::string_view> run(std::chrono::microseconds mostProcessorTime,
                                      const std::function<std::string()>& work);

 private:
  static constexpr std::size_t mostResultBytes = std::size_t{256} << 20;

  struct Header {
    std::int64_t writer;  ///< The id of the copy that has completed the result.
    std::size_t size;
  };

  SharedMemory result_;
  bool isInCopy_ = false;
};

}  // namespace replay::os
