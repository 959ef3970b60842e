#pragma once

#include "container/hashes.h"

namespace replay {

/// Notices hashes that never change, which check nothing.
class HashVariation {
 public:
  /// Give it each tick that was played, and the game's hash if the tick has one recorded.
  void addRecorded(const TickRecord& record);
  void addGame(GameHash hash) {
    if (!first_) first_ = hash;
    gameVaries_ = gameVaries_ || hash != *first_;
  }

  [[nodiscard]] bool recordedVaries() const { return recordedVaries_; }
  [[nodiscard]] bool gameVaries() const { return gameVaries_; }
  /// Whether the replay stored only bits of the game's hash that stay the same.
  [[nodiscard]] bool storedTooLittle() const { return gameVaries_ && !recordedVaries_ && !isLean_; }
  [[nodiscard]] GameHash first() const { return first_.value_or(GameHash()); }

 private:
  std::map<std::uint8_t, Buffer> firstOfSpan_;
  bool recordedVaries_ = false;
  bool isLean_ = false;
  std::optional<GameHash> first_;
  bool gameVaries_ = false;
};

}  // namespace replay
