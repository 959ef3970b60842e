#pragma once

#include "spectate/broadcast.h"

namespace replay::spectate {

/// One spectator's copy of a broadcast, a piece at a time. It is a replay of its own: after a late
/// entrance the blocks keep their bodies, and get frames that belong to the new header.
class Relay {
 public:
  /// What is next to be sent; empty if nothing is due. It lasts until the next call.
  Bytes pending(Broadcast& broadcast);
  void consume(std::size_t count) { pending_ = pending_.subspan(count); }
  [[nodiscard]] bool isDone(const Broadcast& broadcast) const {
    return broadcast.isOver() && offset_ == broadcast.end() && pending_.empty();
  }

 private:
  /// Returns how much of `piece_` can be sent, which never ends inside a frame.
  std::size_t reframe();

  std::shared_ptr<const Entrance> entrance_;
  std::uint64_t offset_ = 0;     // In the file, of what follows `pending_`.
  std::uint64_t nextFrame_ = 0;  // Likewise.
  std::uint32_t sequence_ = 1;
  Buffer piece_;
  Bytes pending_;
};

}  // namespace replay::spectate
