#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "os/file_streams.h"

namespace replay::os {

/// Syncs a growing file and its folder entry on a thread of its own, so that a power cut takes only
/// what was written last, and the writer never waits for the disk.
class BackgroundSync {
 public:
  explicit BackgroundSync(std::chrono::milliseconds period = std::chrono::seconds(2));
  BackgroundSync(const BackgroundSync&) = delete;
  BackgroundSync& operator=(const BackgroundSync&) = delete;
  ~BackgroundSync();

  /// Takes the file that has just been given `path`, in place of any earlier one.
  void watch(const std::string& path);
  void noteWrite() { hasGrown_.store(true, std::memory_order_release); }

 private:
  void run(std::chrono::milliseconds period);

  std::mutex mutex_;
  std::condition_variable ending_;
  bool ends_ = false;
  std::shared_ptr<FileOutput> file_;
  bool isNew_ = false;  // Whether the file's folder entry has yet to be synced.
  std::atomic<bool> hasGrown_ = false;
  std::thread thread_;  // It uses the other members, so it has to be constructed last.
};

}  // namespace replay::os
