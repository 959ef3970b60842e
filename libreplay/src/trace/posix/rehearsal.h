#pragma once

#include "os/process_copier.h"

namespace replay {

/// A copy of this process that runs ahead, to count how much of a tick is left. It is made at any
/// instruction of the game, so it runs none of the handlers that fork() would.
class Rehearsal {
 public:
  /// Returns at once in the copy, and here when the copy has ended. However it ends, stops() is
  /// then what it has counted. That is 0 if there can be no copy.
  void start();
  [[nodiscard]] bool isCopy() const { return isCopy_; }
  [[nodiscard]] std::size_t stops() const { return *stops_; }
  /// These two are for the copy.
  void countStop() { ++*stops_; }
  [[noreturn]] static void end();

  /// Call it before each system call. A copy ends at one that could affect anything else.
  void seeSystemCall(long number, std::size_t fourthArgument);

 private:
  bool isPossible_ = os::ProcessCopier::findObstacle() == os::ProcessCopier::Obstacle::None;
  os::SharedMemory shared_{sizeof(std::size_t)};
  std::size_t* stops_ = static_cast<std::size_t*>(shared_.start());
  bool isCopy_ = false;
};

}  // namespace replay
