#include "replay/writer.h"

#include "container/envelope.h"
#include "container/group_writer.h"
#include "container/index.h"
#include "container/tick_order.h"

namespace replay {
namespace {

/// Larger groups compress better; smaller ones seek faster and take less memory.
struct GroupSize {
  std::size_t commands;
  std::size_t bytes;
  std::int64_t ticks;
};
constexpr GroupSize fastGroup{5 << 12, 1 << 20, 1 << 14};
constexpr GroupSize maxGroup{1 << 18, 6 << 20, 1 << 18};

}  // namespace

class Writer::Impl {
 public:
  Impl(std::unique_ptr<Output> output, const Header& header, Compression compression)
      : blocks_(std::move(output), compression),
        group_(blocks_, header, compression),
        order_(blocks_.name(), header.firstTick),
        size_(compression == Compression::Max ? maxGroup : fastGroup) {}

  void write(const TickRecord& record) {
    requireSound();
    order_.advanceTo(record.tick);
    isHalfWritten_ = true;
    // End groups at the same ticks whether empty ticks were written or skipped, so that both give
    // the same file.
    while (record.tick - group_.firstTick() >= size_.ticks) {
      closeGroup(group_.firstTick() + (size_.ticks - 1), nullptr);
    }
    if (record.tick > group_.firstTick() && !group_.hasRoomFor(record)) {
      closeGroup(record.tick - 1, nullptr);
    }
    group_.addInput(record);
    group_.addOutcome(record);
    // A keyframe ends its group, so that a seek decodes no more than it plays.
    if (record.keyframe != nullptr || group_.commands() >= size_.commands ||
        group_.bytes() >= size_.bytes) {
      closeGroup(record.tick, record.keyframe);
    }
    isHalfWritten_ = false;
  }

  void finish(const Ending& ending) {
    requireSound();
    const Tick end = order_.close();
    if (end > group_.firstTick()) closeGroup(end - 1, nullptr);
    index_.add(blocks_, end, lastKeyframe_);
    writeEnding(blocks_, ending);
    const BlockPosition index = index_.finish(blocks_, group_.lateSources());
    blocks_.add(BlockType::End, EndBody{order_.count(), index}.store());
    blocks_.commit();
  }

 private:
  /// Writing on after a half-written record would replace a good file with a damaged one.
  void requireSound() const {
    if (!isHalfWritten_) return;
    throw Error(ErrorCode::BadInput, blocks_.name() + ": an earlier tick failed; start a new file");
  }

  void closeGroup(Tick last, const Keyframe* keyframe) {
    index_.add(blocks_, group_.firstTick(), lastKeyframe_);
    group_.writeInput(last);
    group_.writeOutcome(keyframe);
    if (keyframe != nullptr) lastKeyframe_ = last;
    blocks_.flush();
  }

  BlockWriter blocks_;
  GroupWriter group_;
  IndexWriter index_;
  TickOrder order_;
  GroupSize size_;
  std::optional<Tick> lastKeyframe_;
  bool isHalfWritten_ = false;
};

Writer::Writer(std::unique_ptr<Output> output, const Header& header, Compression compression)
    : impl_(std::make_unique<Impl>(std::move(output), header, compression)) {}

Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

void Writer::write(const TickRecord& record) { impl_->write(record); }
void Writer::finish(const Ending& ending) { impl_->finish(ending); }

}  // namespace replay
