#pragma once

#include <memory>

#include "container/block.h"
#include "container/compression.h"
#include "core/buffered_input.h"
#include "replay/error.h"

namespace replay {

/// Reads blocks and tells a cut-off tail, which ends the input, from damage, which throws.
/// A tail of zeros, which a power cut leaves where data had not reached the disk, counts as cut
/// off.
class BlockReader {
 public:
  /// Reads the preamble. Throws Error (Unsupported, or Incomplete if it is cut off there).
  explicit BlockReader(std::unique_ptr<Input> input);

  /// The next block's frame; nothing if the input ends before all of it.
  std::optional<Frame> peek();
  /// Passes over the block whose frame peek() gave, and returns its body, decompressed and aligned,
  /// which lasts until the next call. Nothing if the input ends before all of it.
  std::optional<Bytes> take(const Frame& frame);

  /// Of the next block.
  [[nodiscard]] BlockPosition position() const {
    return {zeroedBlockOffset_.value_or(input_.offset()), sequence_};
  }
  void seek(BlockPosition position);
  /// Moves to the next sound frame that does not go back in the sequence, after passing over
  /// `skip` bytes. False at the end of the input.
  bool resynchronise(std::size_t skip);
  /// The body of the end block, if the input ends with one. Moves the position.
  std::optional<EndBody> findEnd();

  [[nodiscard]] bool canSeek() const { return canSeek_; }
  [[nodiscard]] bool atEnd() { return input_.peek(1).empty(); }
  [[nodiscard]] const std::string& name() const { return input_.name(); }
  [[nodiscard]] std::uint16_t minor() const { return minor_; }

  /// `error` as the user should see it: with the file, the last block looked at and a remedy.
  [[nodiscard]] Error located(const Error& error) const;

 private:
  /// Whether the last of the next `count` bytes is zero, and so is all of the input after it.
  bool endsInZeros(std::size_t count);

  BufferedInput input_;
  Decompressor decompressor_;
  ScratchBytes body_;
  std::uint64_t seed_ = 0;
  std::uint64_t blockOffset_ = 0;
  // Where a pipe's tail of zeros cut a block off, since a pipe cannot go back there.
  std::optional<std::uint64_t> zeroedBlockOffset_;
  std::uint32_t sequence_ = 0;
  std::uint16_t minor_ = 0;
  bool canSeek_;
};

}  // namespace replay
