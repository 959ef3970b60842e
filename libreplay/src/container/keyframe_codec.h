#pragma once

// Turns keyframes into blocks and back. A large keyframe is stored as a delta: a patch to the
// keyframe before it. A chain of deltas is short, so that a seek is quick and damage stays local.

#include <functional>

#include "container/block.h"
#include "container/compression.h"
#include "replay/records.h"

namespace replay {

/// Whether it is large enough for deltas, and to be compressed beside a running game.
bool isLarge(const Keyframe& keyframe);

class KeyframeEncoder {
 public:
  explicit KeyframeEncoder(Compression compression) : compressor_(compression) {}

  /// Every block that it returns has to be stored, in order.
  StoredBlock encode(Tick tick, const Keyframe& keyframe);
  /// The same, without a copy of the keyframe.
  StoredBlock encode(Tick tick, Keyframe&& keyframe);
  /// A block that needs no other.
  static StoredBlock encodeWhole(Tick tick, const Keyframe& keyframe, Compressor& compressor);

 private:
  StoredBlock encodeNext(Tick tick, const Keyframe& keyframe);

  Compressor compressor_;
  std::optional<Keyframe> base_;
  Tick baseTick_;
  int deltas_ = 0;  // Since the last whole keyframe.
};

class KeyframeDecoder {
 public:
  /// `firstTick` is the replay's.
  explicit KeyframeDecoder(Tick firstTick) : firstTick_(firstTick) {}

  /// The result is valid until the next call. If a delta's base is not the keyframe decoded last,
  /// `loadBase` is asked to decode that first. Returns null if the chain starts before the replay
  /// does, as it may in a stream that was joined late. Throws Error (Corrupt or Limit).
  const Keyframe* decode(const StoredBlock& block,
                         const std::function<void(Tick base)>& loadBase = {});
  /// Of the block that was decoded last.
  [[nodiscard]] std::optional<Tick> tick() const { return tick_; }

 private:
  /// Returns the tick of the base, if that has to be decoded first.
  std::optional<Tick> tryToDecode(const StoredBlock& block);

  Tick firstTick_;
  Decompressor decompressor_;
  std::optional<Tick> tick_;
  std::optional<Keyframe> keyframe_;
  int deltas_ = 0;
  int basesWanted_ = 0;  // How deep the calls of loadBase are.
};

/// A journal writes a large keyframe late, in pieces between later ticks. This splits and joins it.
class KeyframePieces {
 public:
  /// The body of the piece that starts at `offset` in the block's bytes. It moves `offset` on.
  static Buffer cut(const StoredBlock& block, std::size_t& offset, std::size_t mostBytes);
  /// Returns the block once `piece` is its last. Throws Error (Corrupt or Limit).
  std::optional<StoredBlock> add(Bytes piece);

 private:
  Buffer bytes_;
};

}  // namespace replay
