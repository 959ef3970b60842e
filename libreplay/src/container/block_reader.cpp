#include "container/block_reader.h"

#include <fmt/format.h>

#include "container/chunk_format.h"
#include "container/keyframe_codec.h"
#include "core/endian.h"
#include "core/lfs_pointer.h"
#include "core/limits.h"

namespace replay {
namespace {

Bytes withoutTrailingZeros(Bytes bytes) {
  while (!bytes.empty() && bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  return bytes;
}

/// Whether the file is one of ours whose preamble was damaged. The first frame's checksum covers
/// the preamble, which tells such a file from a foreign or newer one.
bool hasDamagedPreamble(BufferedInput& input) {
  const Bytes start = input.peek(preambleBytes + Frame::bytes);
  for (std::uint16_t minor = 0;
       minor <= minorVersion && start.size() == preambleBytes + Frame::bytes; ++minor) {
    const auto ours = currentPreamble(minor);
    if (Frame::load(&start[preambleBytes], checksumOf(ours))) return !startAlike(start, ours);
  }
  return false;
}

}  // namespace

BlockReader::BlockReader(std::unique_ptr<Input> input, std::uint32_t maxExpansion)
    : input_(std::move(input), maxExpansion), canSeek_(input_.size().has_value()) {
  work().noteInput(input_.size().value_or(0));
  refuseLfsPointer(input_);
  if (hasDamagedPreamble(input_)) {
    throw Error(
        ErrorCode::Corrupt, name(),
        fmt::format("damaged in its first {} bytes: they name another format or a "
                    "newer version, but its checksums are those of version {}; restore it from "
                    "a copy",
                    preambleBytes, majorVersion));
  }
  const Bytes preamble = input_.take(preambleBytes);
  if (preamble.empty()) {
    throw Error(ErrorCode::Incomplete, name(), "the file is empty; record or copy it again");
  }
  if (preamble.size() == preambleBytes && withoutTrailingZeros(preamble).empty()) {
    throw Error(ErrorCode::Incomplete, name(),
                "it starts with zeros, as a power cut can leave a new file; record or "
                "copy it again");
  }
  if (!startAlike(preamble, fileMagic)) {
    throw Error(ErrorCode::Unsupported, name(),
                "byte 0: this is not a .rply file; "
                "check the path, and that it was copied as binary");
  }
  if (preamble.size() < preambleBytes) {
    throw Error(ErrorCode::Incomplete, name(),
                "the file is cut off inside its header; record or copy it again");
  }
  const auto major = loadLittle<std::uint16_t>(&preamble[8]);
  minor_ = loadLittle<std::uint16_t>(&preamble[10]);
  if (major > majorVersion) {
    throw Error(ErrorCode::Unsupported, name(),
                fmt::format("format version {}.{} is newer than this program's {}.{}; "
                            "upgrade replay",
                            major, minor_, majorVersion, minorVersion));
  }
  seed_ = checksumOf(preamble);
}

std::optional<Frame> BlockReader::peek() {
  blockOffset_ = position().offset;
  const Bytes bytes = input_.peek(Frame::bytes);
  const bool hasSync = startAlike(bytes, Frame::sync);
  if (hasSync && bytes.size() < Frame::bytes) return std::nullopt;
  const auto frame = hasSync ? Frame::load(bytes.data(), seed_) : std::nullopt;
  if (!frame) {
    if (startAlike(withoutTrailingZeros(bytes), Frame::sync) && endsInZeros(bytes.size())) {
      return std::nullopt;
    }
    malformed(hasSync ? "the block's frame fails its checksum" : "no block starts there");
  }
  if (frame->sequence != sequence_) {
    malformed(fmt::format("block {} stands where block {} should", frame->sequence, sequence_));
  }
  if (frame->length > limits::blockBytes) {
    throw Error(ErrorCode::Limit, "it is past the limit of 256 MiB for a block");
  }
  return frame;
}

std::optional<Bytes> BlockReader::takeStored(const Frame& frame) {
  const Bytes block = input_.peek(Frame::bytes + frame.length);
  if (block.size() < Frame::bytes + frame.length) return std::nullopt;
  const Bytes stored = block.subspan(Frame::bytes);
  if (checksumOf(stored) != frame.bodyChecksum) {
    // An intact end block also ends in zeros, so it counts as cut off only if its whole body is
    // zero.
    const bool mayBeZeroed = frame.type != BlockType::End || withoutTrailingZeros(stored).empty();
    if (mayBeZeroed && endsInZeros(block.size())) return std::nullopt;
    malformed("the block's body fails its checksum");
  }
  input_.take(block.size());
  if (sequence_++ == 0) seed_ = frame.bodyChecksum;
  return stored;
}

std::optional<Bytes> BlockReader::take(const Frame& frame) {
  const std::optional<Bytes> stored = takeStored(frame);
  if (!stored) return std::nullopt;
  // The room for a large start state is given back.
  body_.size() > 16 * limits::mebibyte ? void(body_ = {}) : body_.clear();
  if ((frame.flags & Frame::compressed) != 0) {
    work().spend(contentSizeOf(*stored), "its compressed blocks");
    decompressor_.decompress(*stored, body_);
    // Its stored size would no longer limit the time that it takes to decode.
    if (frame.type == BlockType::Commands && body_.size() > 0 &&
        *body_.data() == chunk::archiveCodec)
      malformed("an archived chunk is compressed again");
  } else {
    body_.append(*stored);
  }
  return body_.bytes();
}

bool BlockReader::takeKeyframe(const Frame& frame, std::optional<StoredBlock>& keyframe) {
  const std::optional<Bytes> stored = takeStored(frame);
  if (!stored) return false;
  keyframe =
      isKeyframe(frame.type)
          ? StoredBlock{frame.type, (frame.flags & Frame::compressed) != 0, toBuffer(*stored)}
          : peekPieces();
  return true;
}

std::optional<StoredBlock> BlockReader::peekPieces() {
  KeyframePieces pieces;
  // Damage just ends the search. It is reported when reading gets there.
  for (std::size_t offset = 0; offset < limits::blockBytes + limits::blockBytes / 4;) {
    const Bytes head = input_.peek(offset + Frame::bytes).subspan(offset);
    const auto frame = head.size() == Frame::bytes ? Frame::load(head.data(), seed_) : std::nullopt;
    if (!frame || frame->length > limits::blockBytes || frame->type == BlockType::End ||
        frame->type == BlockType::KeyframePromise || isKeyframe(frame->type)) {
      break;
    }
    offset += Frame::bytes;
    const Bytes body = input_.peek(offset + frame->length).subspan(offset);
    offset += frame->length;
    if (body.size() < frame->length) break;
    if (frame->type != BlockType::KeyframePiece) continue;
    if (checksumOf(body) != frame->bodyChecksum) break;
    work().noteInput(input_.offset() + offset);
    if (std::optional<StoredBlock> whole = pieces.add(body)) return whole;
  }
  return std::nullopt;
}

bool BlockReader::endsInZeros(std::size_t count) {
  if (!withoutTrailingZeros(input_.peek(count + 1).subspan(count - 1)).empty()) return false;
  const std::uint64_t start = input_.offset();
  input_.take(count);
  constexpr std::size_t pieceBytes = 1 << 16;
  Bytes piece = input_.peek(pieceBytes);
  for (; !piece.empty() && withoutTrailingZeros(piece).empty(); piece = input_.peek(pieceBytes)) {
    input_.take(piece.size());
  }
  if (canSeek_) {
    input_.seek(start);
  } else if (piece.empty()) {
    zeroedBlockOffset_ = start;
  }
  return piece.empty();
}

void BlockReader::seek(BlockPosition position) {
  blockOffset_ = position.offset;
  if (position.offset > input_.size()) malformed("the index points past the end of the file");
  input_.seek(position.offset);
  sequence_ = position.sequence;
}

bool BlockReader::resynchronise(std::size_t skip) {
  for (input_.take(skip);; input_.take(1)) {
    const Bytes bytes = input_.peek(Frame::bytes);
    if (bytes.size() < Frame::bytes) {
      input_.take(bytes.size());
      return false;
    }
    const auto frame = Frame::load(bytes.data(), seed_);
    if (frame && frame->sequence >= sequence_) {
      sequence_ = frame->sequence;
      return true;
    }
  }
}

std::optional<EndBody> BlockReader::findEnd() {
  constexpr std::size_t endBytes = Frame::bytes + EndBody::bytes;
  const std::uint64_t size = input_.size().value_or(0);
  if (size < endBytes) return std::nullopt;
  input_.seek(size - endBytes);
  const Bytes bytes = input_.peek(endBytes);
  const auto frame = bytes.size() == endBytes ? Frame::load(bytes.data(), seed_) : std::nullopt;
  if (!frame || frame->type != BlockType::End) return std::nullopt;
  seek({size - endBytes, frame->sequence});
  const auto body = take(*frame);
  return body ? std::optional(EndBody::load(*body)) : std::nullopt;
}

Error BlockReader::located(const Error& error) const {
  if (error.code() == ErrorCode::Io) return error;
  if (error.code() == ErrorCode::Unsupported || work::isRefusal(error)) {
    return error.at(fmt::format("byte {}", blockOffset_)).in(name());
  }
  const char* remedy = blockOffset_ == preambleBytes
                           ? "nothing can be read without the header, so restore it from a copy"
                           : "run `replay recover` to save what is intact";
  return error.withCode(error.code() == ErrorCode::Limit ? ErrorCode::Limit : ErrorCode::Corrupt)
      .followedBy(std::string("; ") + remedy)
      .at(fmt::format("damaged at byte {}", blockOffset_))
      .in(name());
}

}  // namespace replay
