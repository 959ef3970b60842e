#include "container/keyframe_codec.h"

#include <utility>

#include "container/messages.h"
#include "container/record_checks.h"
#include "container/record_work.h"
#include "core/endian.h"
#include "core/error_from.h"

namespace replay {
namespace {

constexpr std::size_t pieceHeaderBytes = 5;

void buildKeyframeBody(Buffer& body, Tick tick, std::int64_t baseDistance, Bytes save,
                       std::optional<Bytes> view) {
  const std::size_t viewBytes = view.value_or(Bytes()).size();
  buildFlatMessage<format::Keyframe>(body, {save.size(), viewBytes}, [&](auto root) {
    root.setTick(tick.value);
    root.setBaseDistance(baseDistance);
    root.setSave(toData(save));
    if (view) root.setView(toData(*view));
  });
}

std::size_t bodySizeOf(const StoredBlock& block) {
  return block.isCompressed ? contentSizeOf(block.bytes) : block.bytes.size();
}

BlockType wholeTypeOf(const Keyframe& keyframe) {
  return keyframe.canResume ? BlockType::Keyframe : BlockType::ViewKeyframe;
}

}  // namespace

std::size_t sizeOf(const Keyframe& keyframe) {
  return keyframe.save.size() + (keyframe.view ? keyframe.view->size() : 0);
}

std::size_t sizeOf(const StoredBlock& keyframe) {
  if (keyframe.type == BlockType::Keyframe) return bodySizeOf(keyframe);
  ScratchBytes body;
  keyframe.isCompressed ? Decompressor().decompress(keyframe.bytes, body)
                        : body.append(keyframe.bytes);
  return readMessage<format::Keyframe>(body.bytes(), [&](format::Keyframe::Reader in) {
    if (in.getBaseDistance() == 0) return body.size();
    return sizeAfterPatch(toBytes(in.getSave())) +
           (in.hasView() ? sizeAfterPatch(toBytes(in.getView())) : 0);
  });
}

bool isLarge(const Keyframe& keyframe) { return sizeOf(keyframe) >= 256 << 10; }

StoredBlock KeyframeEncoder::encodeWhole(Tick tick, const Keyframe& keyframe,
                                         Compressor& compressor) {
  Buffer body;
  buildKeyframeBody(body, tick, 0, keyframe.save, keyframe.view);
  return storedBlockOf(wholeTypeOf(keyframe), std::move(body), compressor);
}

std::optional<std::size_t> KeyframeEncoder::writePatches(const Keyframe& keyframe) {
  if (!hasBase_ || !isLarge(keyframe) || deltas_ == limits::keyframeDeltas ||
      base_.canResume != keyframe.canResume ||
      base_.view.has_value() != keyframe.view.has_value() ||
      keyframe.save.size() > limits::expansionOf(base_.save.size()) ||
      keyframe.viewOrSave().size() > limits::expansionOf(base_.viewOrSave().size()))
    return std::nullopt;
  out_.clear();
  writeBytePatch(base_.save, keyframe.save, out_, samples_);
  const std::size_t saveBytes = out_.size();
  if (base_.view && keyframe.view) writeBytePatch(*base_.view, *keyframe.view, out_, samples_);
  return out_.size() < sizeOf(keyframe) / 3 ? std::optional(saveBytes) : std::nullopt;
}

BorrowedBlock KeyframeEncoder::encodeNext(Tick tick, const Keyframe& keyframe) {
  const std::int64_t distance = tick - std::exchange(baseTick_, tick);
  const std::optional<std::size_t> saveBytes = writePatches(keyframe);
  hasBase_ = false;
  deltas_ = saveBytes ? deltas_ + 1 : 0;
  // The base is no longer needed, and a state may be too large to hold once more.
  Buffer& body = base_.save;
  BlockType type = wholeTypeOf(keyframe);
  if (saveBytes) {
    const Bytes view = out_.bytes().subspan(*saveBytes);
    buildKeyframeBody(body, tick, distance, out_.bytes().first(*saveBytes),
                      keyframe.view ? std::optional(view) : std::nullopt);
    if (keyframe.canResume) type = BlockType::KeyframeDelta;
  } else {
    buildKeyframeBody(body, tick, 0, keyframe.save, keyframe.view);
  }
  out_.clear();
  if (body.size() >= shortestCompressed) compressor_.compress(body, {}, out_);
  if (out_.size() != 0 && out_.size() < body.size()) return {type, true, out_.bytes()};
  out_.clear();
  out_.append(body);
  return {type, false, out_.bytes()};
}

BorrowedBlock KeyframeEncoder::encode(Tick tick, const Keyframe& keyframe) {
  const BorrowedBlock block = encodeNext(tick, keyframe);
  hasBase_ = isLarge(keyframe);
  if (hasBase_) base_ = keyframe;
  return block;
}

BorrowedBlock KeyframeEncoder::encodeAndSwap(Tick tick, Keyframe& keyframe) {
  const BorrowedBlock block = encodeNext(tick, keyframe);
  hasBase_ = isLarge(keyframe);
  std::swap(base_, keyframe);
  return block;
}

const Keyframe* KeyframeDecoder::decode(const StoredBlock& block, work::Meter& meter,
                                        const std::function<void(Tick)>& loadBase) {
  std::optional<Tick> base = tryToDecode(block, meter);
  if (base && loadBase) {
    if (basesWanted_ == limits::keyframeDeltas) malformed("a chain of keyframes is too long");
    ++basesWanted_;
    const std::optional<Error> error = errorFrom([&] { loadBase(*base); });
    --basesWanted_;
    if (error) throw Error(*error);
    base = tryToDecode(block, meter);
  }
  if (base) malformed("the keyframe that this one builds on is missing");
  if (!keyframe_) return nullptr;
  // tryToDecode() has counted the block's body, which is most of a whole keyframe.
  const std::size_t size = sizeOf(*keyframe_);
  meter.spend(size - std::min(size, bodySizeOf(block)), "its keyframes");
  work::require(work::ofTree(stateSchema_, keyframe_->viewOrSave().size()), meter.limit(),
                "a keyframe");
  return &*keyframe_;
}

std::optional<Tick> KeyframeDecoder::tryToDecode(const StoredBlock& block, work::Meter& meter) {
  meter.spend(bodySizeOf(block), "its keyframes");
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

void KeyframePieces::cut(BorrowedBlock& block, std::size_t mostBytes, ScratchBytes& piece) {
  const Bytes part = block.bytes.first(std::min(mostBytes, block.bytes.size()));
  block.bytes = block.bytes.subspan(part.size());
  piece.clear();
  std::uint8_t* header = piece.extend(pieceHeaderBytes);
  storeLittle(header, block.type);
  storeLittle<std::uint16_t>(header + 2, block.isCompressed ? Frame::compressed : 0);
  header[4] = block.bytes.empty() ? 1 : 0;
  piece.append(part);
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
