#pragma once

#include <memory>

#include "container/block.h"
#include "container/compression.h"
#include "core/buffered_input.h"
#include "replay/error.h"

namespace replay {

/// Reads a file's blocks. A cut-off tail just ends the input, while damage throws. A power cut can
/// leave zeros where data had not reached the disk, so a tail of zeros counts as cut off.
class BlockReader {
 public:
  /// Reads the preamble. Throws Error (Unsupported, or Incomplete if it is cut off there).
  explicit BlockReader(std::unique_ptr<Input> input,
                       std::uint32_t maxExpansion = defaultMaxExpansion);

  /// Returns the next block's frame, or nothing if the input ends before the frame does.
  std::optional<Frame> peek();
  /// Consumes the block whose frame peek() returned. Returns its body, decompressed and aligned,
  /// which is valid until the next call. Returns nothing if the input ends before the block does.
  std::optional<Bytes> take(const Frame& frame);
  /// The same, without decompressing the body.
  std::optional<Bytes> takeStored(const Frame& frame);
  /// Consumes a keyframe's block, or the promise of one, whose pieces it looks ahead for. If those
  /// never come, `keyframe` is left empty. Returns false if the input ends before the block does.
  bool takeKeyframe(const Frame& frame, std::optional<StoredBlock>& keyframe);

  /// The position of the next block.
  [[nodiscard]] BlockPosition position() const {
    return {zeroedBlockOffset_.value_or(input_.offset()), sequence_};
  }
  void seek(BlockPosition position);
  /// Skips `skip` bytes, then searches for the next intact frame whose sequence number is not
  /// behind the current one. Returns false at the end of the input.
  bool resynchronise(std::size_t skip);
  /// The body of the end block, if the input ends with one. Moves the position.
  std::optional<EndBody> findEnd();

  [[nodiscard]] bool canSeek() const { return canSeek_; }
  [[nodiscard]] bool atEnd() { return input_.peek(1).empty(); }
  [[nodiscard]] const std::string& name() const { return input_.name(); }
  [[nodiscard]] std::uint16_t minor() const { return minor_; }
  /// take() counts what it decompresses. Whoever decodes a body counts the rest.
  work::Meter& work() { return input_.work(); }

  /// Adds the file's name, the offset of the current block and a remedy to `error`.
  [[nodiscard]] Error located(const Error& error) const;
  /// Makes located() name an earlier block, whose damage showed only when it was decoded.
  void blame(std::uint64_t offset) { blockOffset_ = offset; }

 private:
  std::optional<StoredBlock> peekPieces();
  /// Whether the last of the next `count` bytes is zero, and so is all of the input after it.
  bool endsInZeros(std::size_t count);

  BufferedInput input_;
  Decompressor decompressor_;
  ScratchBytes body_;
  std::uint64_t seed_ = 0;
  std::uint64_t blockOffset_ = 0;
  // The offset of the block that a tail of zeros cut off. It is kept only for a pipe, which cannot
  // seek back to it.
  std::optional<std::uint64_t> zeroedBlockOffset_;
  std::uint32_t sequence_ = 0;
  std::uint16_t minor_ = 0;
  bool canSeek_;
};

}  // namespace replay
