#include "spectate/relay.h"

#include <algorithm>

namespace replay::spectate {

Bytes Relay::pending(Broadcast& broadcast) {
  constexpr std::uint64_t pieceBytes = 1 << 15;
  if (joinPoint_ == nullptr) {
    joinPoint_ = broadcast.joinPoint();
    if (joinPoint_ == nullptr) return {};
    pending_ = joinPoint_->opening;
    offset_ = nextFrame_ = joinPoint_->position.offset;
  }
  if (pending_.empty() && offset_ < broadcast.end()) {
    piece_.resize(std::min(pieceBytes, broadcast.end() - offset_));
    broadcast.read(offset_, piece_);
    pending_ = Bytes(piece_).first(joinPoint_->opening.empty() ? piece_.size() : reframe());
    offset_ += pending_.size();
  }
  return pending_;
}

std::size_t Relay::reframe() {
  while (nextFrame_ < offset_ + piece_.size()) {
    const std::size_t start = nextFrame_ - offset_;
    const std::span<std::uint8_t> block = std::span(piece_).subspan(start);
    if (block.size() < Frame::bytes) return start;
    std::optional<Frame> frame = Frame::load(block.data(), joinPoint_->fileSeed);
    if (!frame) throw Error(ErrorCode::Io, "the replay changed while it was served; start again");
    if (frame->type == BlockType::End) {
      if (block.size() < Frame::bytes + EndBody::bytes) return start;
      const auto body = block.subspan(Frame::bytes, EndBody::bytes);
      const EndBody end{EndBody::load(body).ticks - joinPoint_->ticksSkipped, {}};
      std::ranges::copy(end.store(), body.begin());
      frame->bodyChecksum = checksumOf(body);
    }
    frame->sequence = sequence_++;
    frame->store(block.data(), joinPoint_->ownSeed);
    nextFrame_ += Frame::bytes + frame->length;
  }
  return piece_.size();
}

}  // namespace replay::spectate
