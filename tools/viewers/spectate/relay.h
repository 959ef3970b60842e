#pragma once

#include "spectate/broadcast.h"

namespace replay::spectate {

/// Produces the bytes for one spectator, a piece at a time. They form a valid replay: for a
/// spectator who joins late, each block's frame is rewritten to match the new header.
class Relay {
 public:
  /// Returns the next bytes to send, or none if nothing is due. They are valid until the next call.
  Bytes pending(Broadcast& broadcast);
  void consume(std::size_t count) { pending_ = pending_.subspan(count); }
  [[nodiscard]] bool isDone(const Broadcast& broadcast) const {
    return broadcast.isOver() && offset_ == broadcast.end() && pending_.empty();
  }

 private:
  /// Rewrites the frames in `piece_`. Returns how many bytes can be sent without splitting a frame.
  std::size_t reframe();

  std::shared_ptr<const JoinPoint> joinPoint_;
  std::uint64_t offset_ = 0;     // The file offset of the first byte after `pending_`.
  std::uint64_t nextFrame_ = 0;  // The file offset of the next frame to rewrite.
  std::uint32_t sequence_ = 1;
  Buffer piece_;
  Bytes pending_;
};

}  // namespace replay::spectate
