#include "container/block_writer.h"

#include "core/limits.h"
#include "replay/error.h"

namespace replay {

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

  frameLastBlock(frameStart, type, flags);
}

void BlockWriter::addStored(const StoredBlock& block) {
  const std::size_t frameStart = queued_.size();
  queued_.extend(Frame::bytes);
  queued_.append(block.bytes);
  frameLastBlock(frameStart, block.type,
                 flagsOf(block.type) | (block.isCompressed ? Frame::compressed : 0));
}

void BlockWriter::frameLastBlock(std::size_t frameStart, BlockType type, std::uint16_t flags) {
  const Bytes stored = queued_.bytes().subspan(frameStart + Frame::bytes);
  const Frame frame{type, flags, static_cast<std::uint32_t>(stored.size()), sequence_++,
                    checksumOf(stored)};
  frame.store(queued_.data() + frameStart, seed_);
  if (type == BlockType::Header) seed_ = frame.bodyChecksum;
}

void BlockWriter::flush() {
  // Writing on after a partial write would turn a readable cut-off file into a damaged one.
  if (failed_) throw Error(ErrorCode::Io, name(), "an earlier write failed; start a new file");
  failed_ = true;
  output_->write(queued_.bytes());
  failed_ = false;
  written_ += queued_.size();
  // The room for a large keyframe is given back.
  queued_.size() > 16 * limits::mebibyte ? void(queued_ = {}) : queued_.clear();
}

void BlockWriter::commit() {
  flush();
  output_->commit();
}

}  // namespace replay
