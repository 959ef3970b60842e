#pragma once

// Turns keyframes into blocks and back. A large keyframe is stored as a delta: a patch to the
// keyframe before it. A chain of deltas is short, so that a seek is quick and damage stays local.

#include <functional>

#include "container/block_writer.h"
#include "container/byte_patch.h"
#include "core/work.h"
#include "replay/records.h"

namespace replay {

/// The bytes of the save and the view together.
std::size_t sizeOf(const Keyframe& keyframe);
/// At least that, for a keyframe as it is stored. Throws Error (Corrupt or Limit).
std::size_t sizeOf(const StoredBlock& keyframe);
/// Whether it is large enough for deltas, and too large for a running game to wait for.
bool isLarge(const Keyframe& keyframe);

/// It allocates nothing once it has seen keyframes of the same size.
class KeyframeEncoder {
 public:
  explicit KeyframeEncoder(Compression compression) : compressor_(compression) {}

  /// Every block that it returns has to be stored, in order. It is valid until the next call.
  BorrowedBlock encode(Tick tick, const Keyframe& keyframe);
  /// The same, without a copy of the keyframe. That gets memory which is no longer needed instead.
  BorrowedBlock encodeAndSwap(Tick tick, Keyframe& keyframe);
  /// A block that needs no other.
  static StoredBlock encodeWhole(Tick tick, const Keyframe& keyframe, Compressor& compressor);

 private:
  BorrowedBlock encodeNext(Tick tick, const Keyframe& keyframe);
  /// Returns the size of the save's patch, which the view's follows; or nothing if a delta does
  /// not pay.
  std::optional<std::size_t> writePatches(const Keyframe& keyframe);

  Compressor compressor_;
  Keyframe base_;
  bool hasBase_ = false;
  Tick baseTick_;
  int deltas_ = 0;    // Since the last whole keyframe.
  ScratchBytes out_;  // The patches, and then the block.
  MoveSamples samples_;
};

class KeyframeDecoder {
 public:
  explicit KeyframeDecoder(const Header& header)
      : firstTick_(header.firstTick), stateSchema_(header.model.stateSchema) {}

  /// The result is valid until the next call. If a delta's base is not the keyframe decoded last,
  /// `loadBase` is asked to decode that first. Returns null if the chain starts before the replay
  /// does, as it may in a stream that was joined late. Throws Error (Corrupt or Limit).
  const Keyframe* decode(const StoredBlock& block, work::Meter& meter,
                         const std::function<void(Tick base)>& loadBase = {});
  /// Of the block that was decoded last.
  [[nodiscard]] std::optional<Tick> tick() const { return tick_; }

 private:
  /// Returns the tick of the base, if that has to be decoded first.
  std::optional<Tick> tryToDecode(const StoredBlock& block, work::Meter& meter);

  Tick firstTick_;
  Schema stateSchema_;
  Decompressor decompressor_;
  std::optional<Tick> tick_;
  std::optional<Keyframe> keyframe_;
  int deltas_ = 0;
  int basesWanted_ = 0;  // How deep the calls of loadBase are.
};

/// A journal writes a large keyframe late, in pieces between later ticks. This splits and joins it.
class KeyframePieces {
 public:
  /// Takes the next bytes off `block`, and makes `piece` the body of a piece with them.
  static void cut(BorrowedBlock& block, std::size_t mostBytes, ScratchBytes& piece);
  /// Returns the block once `piece` is its last. Throws Error (Corrupt or Limit).
  std::optional<StoredBlock> add(Bytes piece);

 private:
  Buffer bytes_;
};

}  // namespace replay
