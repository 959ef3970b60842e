#pragma once

#include <memory>

#include "container/block.h"
#include "container/compression.h"
#include "core/work.h"
#include "replay/io.h"

namespace replay {

constexpr std::uint16_t flagsOf(BlockType type) {
  return type <= BlockType::End ? Frame::required : 0;
}

/// A StoredBlock whose bytes belong to someone else.
struct BorrowedBlock {
  static BorrowedBlock of(const StoredBlock& block) {
    return {block.type, block.isCompressed, block.bytes};
  }
  [[nodiscard]] StoredBlock copy() const { return {type, isCompressed, toBuffer(bytes)}; }

  BlockType type{};
  bool isCompressed = false;
  Bytes bytes;
};

/// Frames, compresses and numbers blocks. The first must be the header.
class BlockWriter {
 public:
  BlockWriter(std::unique_ptr<Output> output, Compression compression);

  /// Queues a block. For `seams`, see Compressor.
  void add(BlockType type, Bytes body, std::span<const std::size_t> seams = {},
           std::uint16_t flags = Frame::required);
  void addStored(const StoredBlock& block) { addBorrowed(BorrowedBlock::of(block)); }
  /// A very large block is written at once, so that it is not copied.
  void addBorrowed(const BorrowedBlock& block);
  /// Call this before blocks that cause a reader `amount` of work, or need `memory` at once. If the
  /// file is too short for that, it gets a Padding block. So no reader refuses it by default.
  void payFor(std::uint64_t amount, std::uint64_t memory = 0) {
    work_ += amount;
    // The margin is for a reader's own work, such as looking ticks up in the index.
    const std::uint64_t size = work::bytesFor(std::max(work_ + work_ / 8, memory));
    if (size > position().offset) padTo(size);
  }
  /// For a signal's handler, so it allocates nothing. `block` is room for a frame, and then the
  /// body. `write` gives it to the output, and returns how many bytes that took. Returns whether
  /// the block was written, which it is not while others are queued.
  template <typename Write>
  bool writeInHandler(BlockType type, std::span<std::uint8_t> block, Write write) {
    if (failed_ || queued_.size() > 0) return false;
    const Bytes body = block.subspan(Frame::bytes);
    Frame{type, 0, static_cast<std::uint32_t>(body.size()), sequence_, checksumOf(body)}.store(
        block.data(), seed_);
    const std::size_t taken = write(*output_, block);
    if (taken == 0) return false;
    ++sequence_;
    written_ += taken;
    failed_ = taken < block.size();
    return !failed_;
  }
  /// Hands the queued blocks to the output in one write.
  void flush();
  void commit();

  /// Of the next block.
  [[nodiscard]] BlockPosition position() const { return {written_ + queued_.size(), sequence_}; }
  [[nodiscard]] const std::string& name() const { return output_->name(); }

 private:
  void frame(std::size_t frameStart, Bytes stored, BlockType type, std::uint16_t flags);
  void write(Bytes bytes);
  void padTo(std::uint64_t size);

  std::unique_ptr<Output> output_;
  Compressor compressor_;
  ScratchBytes queued_;
  std::uint64_t written_ = 0;
  std::uint64_t work_ = 0;
  std::uint32_t sequence_ = 0;
  // The header's frame is seeded by the preamble and all others by the header, so that a changed
  // version shows, and a block of another file, or of one in an attachment, is not taken for ours.
  std::uint64_t seed_;
  bool failed_ = false;
};

}  // namespace replay
