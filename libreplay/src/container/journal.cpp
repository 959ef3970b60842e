#include "container/journal.h"

#include "container/envelope.h"

namespace replay {

using namespace std::chrono_literals;

Journal::Journal(std::unique_ptr<Output> output, const Header& header)
    : blocks_(std::move(output), Compression::Fast),
      group_(blocks_, header, std::nullopt),
      order_(blocks_.name(), header.firstTick) {}

void Journal::begin(const TickRecord& record) {
  order_.advanceTo(record.tick);
  if (compressing_.valid() && compressing_.wait_for(0s) == std::future_status::ready)
    late_ = compressing_.get();
  const Clock::time_point start = late_ ? Clock::now() : Clock::time_point();
  const bool hasPiece = late_ && start >= nextPieceTime_ && queuePiece();
  group_.addInput(record);
  group_.writeInput(record.tick);
  blocks_.flush();
  if (!hasPiece) return;
  // On a slow disk, keyframes get at most a tenth of the game's time.
  const Clock::duration spent = Clock::now() - start;
  if (spent > 2ms) nextPieceTime_ = start + 10 * spent;
}

bool Journal::queuePiece() {
  if (!late_) return false;
  // Small enough not to hold up a tick, and few enough to be done long before the next keyframe.
  const std::size_t pieceBytes = std::max<std::size_t>(256 << 10, late_->bytes.size() / 64);
  blocks_.addStored(
      {BlockType::KeyframePiece, false, KeyframePieces::cut(*late_, lateOffset_, pieceBytes)});
  if (lateOffset_ < late_->bytes.size()) return true;
  late_.reset();
  lateOffset_ = 0;
  return true;
}

void Journal::completeKeyframe() {
  if (compressing_.valid()) late_ = compressing_.get();
  while (queuePiece()) blocks_.flush();
}

void Journal::end(TickBuffer& tick, bool inBackground) {
  group_.addOutcome(tick.record());
  group_.writeOutcome();
  if (!tick.keyframe) return;
  Keyframe keyframe = std::move(*tick.keyframe);
  tick.keyframe.reset();
  completeKeyframe();
  if (!inBackground || !isLarge(keyframe)) {
    blocks_.addStored(encoder_.encode(tick.tick, std::move(keyframe)));
    return;
  }
  compressing_ =
      std::async(std::launch::async, [this, at = tick.tick, own = std::move(keyframe)]() mutable {
        return encoder_.encode(at, std::move(own));
      });
  blocks_.addStored({BlockType::KeyframePromise});
}

void Journal::finish(const Ending& ending) {
  order_.close();
  completeKeyframe();
  encoder_ = KeyframeEncoder(Compression::Fast);  // Frees the last keyframe.
  writeEnding(blocks_, ending);
  blocks_.add(BlockType::End, EndBody{order_.count(), {}}.store());
  blocks_.flush();
}

}  // namespace replay
