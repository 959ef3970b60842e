#include "container/packed_writer.h"

#include "container/envelope.h"

namespace replay {

PackedWriter::PackedWriter(std::unique_ptr<Output> output, const Header& header,
                           Compression compression)
    : blocks_(std::move(output), compression),
      group_(blocks_, header, compression),
      keyframes_(compression),
      order_(blocks_.name(), header.firstTick),
      size_(compression == Compression::Fast ? fastGroup : maxGroup) {}

void PackedWriter::write(const TickRecord& record, const StoredBlock* stored) {
  requireSound();
  order_.advanceTo(record.tick);
  isHalfWritten_ = true;
  // End groups at the same ticks whether empty ticks were written or skipped, so that both give
  // the same file.
  while (record.tick - group_.firstTick() >= size_.ticks) {
    closeGroup(group_.firstTick() + (size_.ticks - 1));
  }
  if (record.tick > group_.firstTick() && !group_.hasRoomFor(record)) {
    closeGroup(record.tick - 1);
  }
  group_.addInput(record);
  group_.addOutcome(record);
  // A keyframe ends its group, so that a seek decodes no more than it plays.
  if (record.keyframe != nullptr) {
    closeGroup(record.tick, keyframes_.encode(record.tick, *record.keyframe),
               sizeOf(*record.keyframe));
  } else if (stored != nullptr) {
    closeGroup(record.tick, BorrowedBlock::of(*stored), sizeOf(*stored));
  } else if (group_.commands() >= size_.commands || group_.bytes() >= size_.bytes) {
    closeGroup(record.tick);
  }
  isHalfWritten_ = false;
}

void PackedWriter::finish(const Ending& ending) {
  requireSound();
  const Tick end = order_.close();
  if (end > group_.firstTick()) closeGroup(end - 1);
  index_.add(blocks_, end, lastKeyframe_);
  writeEnding(blocks_, ending);
  const BlockPosition index = index_.finish(blocks_, group_.lateSources());
  blocks_.add(BlockType::End, EndBody{order_.count(), index}.store());
  blocks_.commit();
}

// Writing on after a half-written record would replace a good file with a damaged one.
void PackedWriter::requireSound() const {
  if (!isHalfWritten_) return;
  throw Error(ErrorCode::BadInput, blocks_.name(), "an earlier tick failed; start a new file");
}

void PackedWriter::closeGroup(Tick last, std::optional<BorrowedBlock> keyframe,
                              std::size_t keyframeSize) {
  group_.payForInput(last);
  index_.add(blocks_, group_.firstTick(), lastKeyframe_);
  group_.writeInput(last);
  group_.writeOutcome();
  if (keyframe) {
    group_.payForKeyframe(keyframeSize);
    blocks_.addBorrowed(*keyframe);
  }
  if (keyframe && keyframe->type != BlockType::ViewKeyframe) lastKeyframe_ = last;
  blocks_.flush();
}

class Writer::Impl : public PackedWriter {
  using PackedWriter::PackedWriter;
};

Writer::Writer(std::unique_ptr<Output> output, const Header& header, Compression compression)
    : impl_(std::make_unique<Impl>(std::move(output), header, compression)) {}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(const TickRecord& record) { impl_->write(record); }
void Writer::finish(const Ending& ending) { impl_->finish(ending); }

}  // namespace replay
