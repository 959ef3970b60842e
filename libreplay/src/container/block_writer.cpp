#include "container/block_writer.h"

#include "core/limits.h"
#include "replay/error.h"

namespace replay {
namespace {

/// More room than this is given back once it has been written.
constexpr std::size_t mostQueued = 16 * limits::mebibyte;

}  // namespace

BlockWriter::BlockWriter(std::unique_ptr<Output> output, Compression compression)
    : output_(std::move(output)), compressor_(compression) {
  queued_.append(currentPreamble());
  seed_ = checksumOf(queued_.bytes());
}

void BlockWriter::add(BlockType type, Bytes body, std::span<const std::size_t> seams,
                      std::uint16_t flags) {
  if (body.size() > limits::blockBytes) {
    throw Error(ErrorCode::Limit, name(),
                "the header, an attachment or one tick's data is past the limit of "
                "256 MiB; make it smaller");
  }
  // The caller may have noted the position for the index, so no padding can come before these.
  const bool staysInPlace = type <= BlockType::Commands || type == BlockType::IndexPage ||
                            type == BlockType::Index || type == BlockType::End;
  staysInPlace ? void(work_ += body.size()) : payFor(body.size());
  const std::size_t frameStart = queued_.size();
  queued_.extend(Frame::bytes);
  const std::size_t bodyStart = queued_.size();

  if (body.size() >= shortestCompressed) compressor_.compress(body, seams, queued_);
  if (queued_.size() > bodyStart && queued_.size() - bodyStart < body.size()) {
    flags |= Frame::compressed;
  } else {
    queued_.shrinkTo(bodyStart);
    queued_.append(body);
  }

  frame(frameStart, queued_.bytes().subspan(bodyStart), type, flags);
}

void BlockWriter::addBorrowed(const BorrowedBlock& block) {
  const std::size_t frameStart = queued_.size();
  queued_.extend(Frame::bytes);
  frame(frameStart, block.bytes, block.type,
        flagsOf(block.type) | (block.isCompressed ? Frame::compressed : 0));
  if (block.bytes.size() < mostQueued / 2) return queued_.append(block.bytes);
  flush();
  write(block.bytes);
}

void BlockWriter::padTo(std::uint64_t size) {
  // A little more than is needed keeps the blocks few.
  constexpr std::uint64_t extra = 256;
  while (position().offset < size) {
    const std::uint64_t length =
        std::min<std::uint64_t>(size - position().offset + extra, mostQueued);
    addStored({BlockType::Padding, false, Buffer(static_cast<std::size_t>(length))});
  }
}

void BlockWriter::frame(std::size_t frameStart, Bytes stored, BlockType type, std::uint16_t flags) {
  const Frame frame{type, flags, static_cast<std::uint32_t>(stored.size()), sequence_++,
                    checksumOf(stored)};
  frame.store(queued_.data() + frameStart, seed_);
  if (type == BlockType::Header) seed_ = frame.bodyChecksum;
}

void BlockWriter::flush() {
  write(queued_.bytes());
  queued_.size() > mostQueued ? void(queued_ = {}) : queued_.clear();
}

void BlockWriter::write(Bytes bytes) {
  // Writing on after a partial write would turn a readable cut-off file into a damaged one.
  if (failed_) throw Error(ErrorCode::Io, name(), "an earlier write failed; start a new file");
  failed_ = true;
  output_->write(bytes);
  failed_ = false;
  written_ += bytes.size();
}

void BlockWriter::commit() {
  flush();
  output_->commit();
}

}  // namespace replay
