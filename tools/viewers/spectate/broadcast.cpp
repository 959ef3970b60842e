#include "spectate/broadcast.h"

#include <utility>

#include "container/envelope.h"
#include "container/group_reader.h"
#include "os/memory_io.h"
#include "spectate/live_input.h"

namespace replay::spectate {
namespace {

/// As much of a file as `size` says, which may rise. It borrows both.
class Prefix final : public Input {
 public:
  Prefix(Input& file, const std::uint64_t& size) : file_(file), size_(size) {}

  [[nodiscard]] const std::string& name() const override { return file_.name(); }
  std::size_t read(std::span<std::uint8_t> buffer) override {
    file_.seek(offset_);
    const std::size_t count =
        file_.read(buffer.first(std::min<std::uint64_t>(buffer.size(), size_ - offset_)));
    offset_ += count;
    return count;
  }

 private:
  Input& file_;
  const std::uint64_t& size_;
  std::uint64_t offset_ = 0;
};

/// What seeds the frames after the header, given a file's start up to the header's frame.
std::uint64_t seedAfterHeader(Bytes start) {
  const std::uint64_t first = checksumOf(start.first(preambleBytes));
  return Frame::load(&start[preambleBytes], first).value_or(Frame()).bodyChecksum;
}

}  // namespace

Broadcast::Broadcast(std::unique_ptr<Input> file, std::optional<os::WriterWatch> writer,
                     Clock::duration delay)
    : file_(std::move(file)), writer_(std::move(writer)), delay_(delay) {}

void Broadcast::update(Clock::time_point now) {
  const bool isFinal = !writer_ || writer_->hasLeft();
  const std::uint64_t size = file_->size().value_or(0);
  requireGrowth(file_->name(), std::exchange(seenSize_, size), size);
  if (isOver_) return;
  if (notYetDue_.empty() || notYetDue_.back().size != size ||
      notYetDue_.back().isFinal != isFinal) {
    notYetDue_.push_back({now, size, isFinal});
  }
  bool isLast = false;
  for (; !notYetDue_.empty() && notYetDue_.front().time + delay_ <= now; notYetDue_.pop_front()) {
    dueSize_ = notYetDue_.front().size;
    isLast = notYetDue_.front().isFinal;
  }
  try {
    if (!blocks_) openHeader();
    scan();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Incomplete || isLast) throw;
  }
  isOver_ = isOver_ || isLast;
  if (isOver_) entrance_ = std::make_shared<Entrance>();
}

void Broadcast::openHeader() {
  BlockReader blocks(std::make_unique<Prefix>(*file_, dueSize_));
  header_ = readHeader(blocks);
  sources_ = header_.sources;
  end_ = blocks.position().offset;
  std::array<std::uint8_t, preambleBytes + Frame::bytes> start{};
  read(0, start);
  seed_ = seedAfterHeader(start);
  entrance_ = std::make_shared<Entrance>();
  blocks_.emplace(std::move(blocks));
}

void Broadcast::scan() try {
  while (!isOver_) {
    const std::optional<Frame> frame = blocks_->peek();
    const std::optional<Bytes> body = frame ? blocks_->take(*frame) : std::nullopt;
    if (!body) return;
    end_ = blocks_->position().offset;
    note(frame->type, *body);
  }
} catch (const Error& error) {
  throw blocks_->located(error);
}

void Broadcast::note(BlockType type, Bytes body) {
  if (type == BlockType::Sources) {
    for (LateSource& source : decodeSources(body).sources) {
      sources_.push_back(std::move(source.name));
    }
  } else if (type == BlockType::Keyframe) {
    TimedKeyframe found = decodeKeyframe(body);
    newest_ = {found.tick, std::move(found.keyframe.save), blocks_->position(), sources_.size()};
  } else if (type == BlockType::Commands && newest_) {
    usable_ = std::exchange(newest_, std::nullopt);
  } else if (type == BlockType::End) {
    if (body.size() != EndBody::bytes) malformed("the end block has the wrong size");
    isOver_ = true;
  }
}

std::shared_ptr<const Entrance> Broadcast::entrance() {
  if (isOver_ || !usable_) return entrance_;
  Landmark keyframe = std::move(*usable_);
  usable_.reset();
  Header header = header_;
  header.firstTick = keyframe.tick + 1;
  header.startState = std::move(keyframe.save);
  header.startUnknown = false;
  header.sources.assign(sources_.begin(), sources_.begin() + keyframe.sources);

  Entrance entrance{.position = keyframe.after,
                    .ticksSkipped = header.firstTick - header_.firstTick,
                    .fileSeed = seed_};
  BlockWriter opening(std::make_unique<MemoryOutput>(entrance.opening), Compression::Fast);
  writeHeader(opening, header);
  opening.flush();
  entrance.ownSeed = seedAfterHeader(entrance.opening);
  return entrance_ = std::make_shared<Entrance>(std::move(entrance));
}

void Broadcast::read(std::uint64_t offset, std::span<std::uint8_t> buffer) {
  file_->seek(offset);
  requireGrowth(file_->name(), buffer.size(), file_->read(buffer));
}

}  // namespace replay::spectate
