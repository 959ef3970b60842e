#include "container/journal.h"

#include <utility>

#include "container/envelope.h"
#include "core/background.h"

namespace replay {

using namespace std::chrono_literals;

Journal::Journal(std::unique_ptr<Output> output, const Header& header, bool mayGetLateHistory)
    : blocks_(std::move(output), Compression::Fast),
      group_(blocks_, header, std::nullopt),
      order_(blocks_.name(), header.firstTick) {
  // An empty block tells a reader to look ahead for the others.
  if (mayGetLateHistory) addLateHistory({});
}

void Journal::begin(const TickRecord& record) {
  order_.advanceTo(record.tick);
  collect(false);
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

/// Takes over the keyframe from the thread that has compressed it.
void Journal::collect(bool waits) {
  if (!compressing_.valid() || (!waits && compressing_.wait_for(0s) == std::future_status::timeout))
    return;
  Encoded encoded = compressing_.get();
  late_ = encoded.block;
  spare_ = std::move(encoded.spare);
  // Small enough not to hold up a tick, and few enough to be done long before the next keyframe.
  pieceBytes_ = std::max<std::size_t>(64 << 10, encoded.block.bytes.size() / 64);
}

bool Journal::queuePiece() {
  if (!late_) return false;
  KeyframePieces::cut(*late_, pieceBytes_, piece_);
  if (late_->bytes.empty()) late_.reset();
  blocks_.addBorrowed({BlockType::KeyframePiece, false, piece_.bytes()});
  return true;
}

void Journal::completeKeyframe() {
  collect(true);
  while (queuePiece()) blocks_.flush();
}

Keyframe Journal::takeSpare() {
  collect(!wasLarge_);
  wasSpareTaken_ = true;
  return std::exchange(spare_, {});
}

Journal::Encoded Journal::encode(Tick tick, bool keepsSpare) {
  Keyframe keyframe = std::exchange(unencoded_, {});
  const std::size_t saveBytes = keyframe.save.size();
  const bool hasView = keyframe.view.has_value();
  const std::size_t viewBytes = hasView ? keyframe.view->size() : 0;
  const BorrowedBlock block = encoder_.encodeAndSwap(tick, keyframe);
  if (!keepsSpare) return {block};
  prepareSpare(keyframe.save, saveBytes);
  if (hasView) prepareSpare(keyframe.view ? *keyframe.view : keyframe.view.emplace(), viewBytes);
  return {block, std::move(keyframe)};
}

void Journal::end(TickBuffer& tick, bool inBackground) {
  // Starting a thread takes as long as compressing a smaller keyframe does.
  constexpr std::size_t leastInBackground = 32 << 10;
  group_.addOutcome(tick.record());
  group_.writeOutcome();
  if (!tick.keyframe) return;
  completeKeyframe();
  unencoded_ = *std::exchange(tick.keyframe, std::nullopt);
  wasLarge_ = isLarge(unencoded_);
  group_.payForKeyframe(sizeOf(unencoded_));
  const bool keepsSpare = std::exchange(wasSpareTaken_, false);
  if (!inBackground || sizeOf(unencoded_) < leastInBackground) {
    Encoded encoded = encode(tick.tick, keepsSpare);
    spare_ = std::move(encoded.spare);
    blocks_.addBorrowed(encoded.block);
    return;
  }
  // In a process that can have no more threads, the next tick compresses it.
  compressing_ = std::async(besideTheGame | std::launch::deferred,
                            [this, at = tick.tick, keepsSpare] { return encode(at, keepsSpare); });
  blocks_.addStored({BlockType::KeyframePromise});
}

void Journal::finish(const Ending& ending) {
  order_.close();
  completeKeyframe();
  encoder_ = KeyframeEncoder(Compression::Fast);  // Frees the last keyframe.
  spare_ = {};
  writeEnding(blocks_, ending);
  blocks_.add(BlockType::End, EndBody{order_.count(), {}}.store());
  blocks_.flush();
}

}  // namespace replay
