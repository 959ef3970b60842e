#include "container/keyframe_codec.h"

#include <utility>

#include "container/byte_patch.h"
#include "container/messages.h"
#include "container/record_checks.h"
#include "core/endian.h"
#include "core/error_from.h"

namespace replay {
namespace {

constexpr std::size_t pieceHeaderBytes = 5;

std::size_t sizeOf(const Keyframe& keyframe) {
  return keyframe.save.size() + (keyframe.view ? keyframe.view->size() : 0);
}

/// Builds the message in one buffer of the right size, since a state may be too large to copy
/// twice.
StoredBlock blockOf(BlockType type, Tick tick, std::int64_t baseDistance, Bytes save,
                    std::optional<Bytes> view, Compressor& compressor) {
  constexpr std::size_t rootWords = 1 + capnp::sizeInWords<format::Keyframe>();
  const std::size_t words =
      rootWords + (save.size() + 7) / 8 + (view.value_or(Bytes()).size() + 7) / 8;
  Buffer body((1 + words) * sizeof(capnp::word));
  storeLittle(&body[4], static_cast<std::uint32_t>(words));  // The table of one segment.
  capnp::FlatMessageBuilder message({reinterpret_cast<capnp::word*>(body.data()) + 1, words});
  auto root = message.initRoot<format::Keyframe>();
  root.setTick(tick.value);
  root.setBaseDistance(baseDistance);
  root.setSave(toData(save));
  if (view) root.setView(toData(*view));
  return storedBlockOf(type, std::move(body), compressor);
}

}  // namespace

bool isLarge(const Keyframe& keyframe) { return sizeOf(keyframe) >= 256 << 10; }

StoredBlock KeyframeEncoder::encodeWhole(Tick tick, const Keyframe& keyframe,
                                         Compressor& compressor) {
  return blockOf(keyframe.canResume ? BlockType::Keyframe : BlockType::ViewKeyframe, tick, 0,
                 keyframe.save, keyframe.view ? std::optional<Bytes>(*keyframe.view) : std::nullopt,
                 compressor);
}

StoredBlock KeyframeEncoder::encodeNext(Tick tick, const Keyframe& keyframe) {
  const std::int64_t distance = tick - std::exchange(baseTick_, tick);
  std::optional<Keyframe> base = std::exchange(base_, std::nullopt);
  if (base && isLarge(keyframe) && deltas_ < limits::keyframeDeltas &&
      base->canResume == keyframe.canResume &&
      base->view.has_value() == keyframe.view.has_value()) {
    ScratchBytes save;
    ScratchBytes view;
    MoveSamples samples;
    writeBytePatch(base->save, keyframe.save, save, samples);
    if (base->view && keyframe.view) writeBytePatch(*base->view, *keyframe.view, view, samples);
    const bool grewSlowly =
        keyframe.save.size() <= limits::expansionOf(base->save.size()) &&
        keyframe.viewOrSave().size() <= limits::expansionOf(base->viewOrSave().size());
    if (grewSlowly && save.size() + view.size() < sizeOf(keyframe) / 3) {
      ++deltas_;
      return blockOf(keyframe.canResume ? BlockType::KeyframeDelta : BlockType::ViewKeyframe, tick,
                     distance, save.bytes(),
                     keyframe.view ? std::optional(view.bytes()) : std::nullopt, compressor_);
    }
  }
  base.reset();
  deltas_ = 0;
  return encodeWhole(tick, keyframe, compressor_);
}

StoredBlock KeyframeEncoder::encode(Tick tick, const Keyframe& keyframe) {
  StoredBlock block = encodeNext(tick, keyframe);
  if (isLarge(keyframe)) base_ = keyframe;
  return block;
}

StoredBlock KeyframeEncoder::encode(Tick tick, Keyframe&& keyframe) {
  StoredBlock block = encodeNext(tick, keyframe);
  if (isLarge(keyframe)) base_ = std::move(keyframe);
  return block;
}

const Keyframe* KeyframeDecoder::decode(const StoredBlock& block,
                                        const std::function<void(Tick)>& loadBase) {
  std::optional<Tick> base = tryToDecode(block);
  if (base && loadBase) {
    if (basesWanted_ == limits::keyframeDeltas) malformed("a chain of keyframes is too long");
    ++basesWanted_;
    const std::optional<Error> error = errorFrom([&] { loadBase(*base); });
    --basesWanted_;
    if (error) throw Error(*error);
    base = tryToDecode(block);
  }
  if (base) malformed("the keyframe that this one builds on is missing");
  return keyframe_ ? &*keyframe_ : nullptr;
}

std::optional<Tick> KeyframeDecoder::tryToDecode(const StoredBlock& block) {
  const std::optional<Tick> previous = std::exchange(tick_, std::nullopt);
  // A whole keyframe needs no earlier one, which is freed first to keep the peak of memory low.
  if (block.type == BlockType::Keyframe) keyframe_.reset();
  ScratchBytes body;
  block.isCompressed ? decompressor_.decompress(block.bytes, body) : body.append(block.bytes);
  return readMessage<format::Keyframe>(
      body.bytes(), [&](format::Keyframe::Reader in) -> std::optional<Tick> {
        const Tick tick{in.getTick()};
        const bool canResume = block.type != BlockType::ViewKeyframe;
        if (tick < firstTick_) malformed("a keyframe lies before the replay");
        const Tick base = tick - in.getBaseDistance();
        if (block.type == BlockType::Keyframe || base == tick) {
          keyframe_.reset();
          keyframe_ = {toBuffer(toBytes(in.getSave())), std::nullopt, canResume};
          if (in.hasView()) keyframe_->view = toBuffer(toBytes(in.getView()));
          deltas_ = 0;
        } else if (base < firstTick_) {
          keyframe_.reset();
        } else if (previous != base) {
          if (previous > base && previous < tick)
            malformed("a delta does not build on the keyframe before it");
          return base;
        } else if (keyframe_) {
          if (++deltas_ > limits::keyframeDeltas) malformed("a chain of keyframes is too long");
          if (keyframe_->canResume != canResume || keyframe_->view.has_value() != in.hasView()) {
            malformed("a keyframe does not fit the one that it builds on");
          }
          applyBytePatch(toBytes(in.getSave()), keyframe_->save);
          if (keyframe_->view) applyBytePatch(toBytes(in.getView()), *keyframe_->view);
        }
        if (keyframe_ && block.type != BlockType::Keyframe) checkKeyframe(*keyframe_);
        tick_ = tick;
        return std::nullopt;
      });
}

Buffer KeyframePieces::cut(const StoredBlock& block, std::size_t& offset, std::size_t mostBytes) {
  const Bytes part =
      Bytes(block.bytes).subspan(offset, std::min(mostBytes, block.bytes.size() - offset));
  offset += part.size();
  Buffer piece(pieceHeaderBytes + part.size());
  storeLittle(piece.data(), block.type);
  storeLittle<std::uint16_t>(&piece[2], block.isCompressed ? Frame::compressed : 0);
  piece[4] = offset == block.bytes.size() ? 1 : 0;
  std::ranges::copy(part, piece.begin() + pieceHeaderBytes);
  return piece;
}

std::optional<StoredBlock> KeyframePieces::add(Bytes piece) {
  if (piece.size() < pieceHeaderBytes || !isKeyframe(loadLittle<BlockType>(piece.data()))) {
    malformed("a piece belongs to no keyframe");
  }
  if (bytes_.size() + piece.size() - pieceHeaderBytes > limits::blockBytes) {
    throw Error(ErrorCode::Limit, "a keyframe's pieces are past the limit of 256 MiB for a block");
  }
  bytes_.insert(bytes_.end(), piece.begin() + pieceHeaderBytes, piece.end());
  if (piece[4] == 0) return std::nullopt;
  return StoredBlock{loadLittle<BlockType>(piece.data()),
                     (loadLittle<std::uint16_t>(&piece[2]) & Frame::compressed) != 0,
                     std::exchange(bytes_, {})};
}

}  // namespace replay
