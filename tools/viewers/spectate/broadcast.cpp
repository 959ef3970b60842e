#include "spectate/broadcast.h"

#include <utility>

#include "container/clip_start.h"
#include "container/envelope.h"
#include "container/rollbacks.h"
#include "os/memory_io.h"
#include "spectate/live_input.h"

namespace replay::spectate {
namespace {

/// Reads only the first `size` bytes of `file`. It borrows both, so the owner can raise `size`.
class FilePrefix final : public Input {
 public:
  FilePrefix(Input& file, const std::uint64_t& size) : file_(file), size_(size) {}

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

/// Returns the checksum seed of the block frames after the header. `start` holds the file's
/// preamble and the header's frame.
std::uint64_t seedAfterHeader(Bytes start) {
  const std::uint64_t first = checksumOf(start.first(preambleBytes));
  return Frame::load(&start[preambleBytes], first).value_or(Frame()).bodyChecksum;
}

}  // namespace

Broadcast::Broadcast(std::unique_ptr<Input> file, std::optional<os::WriterWatch> writer,
                     Clock::duration delay, std::uint32_t maxExpansion)
    : file_(std::move(file)),
      writer_(std::move(writer)),
      delay_(delay),
      maxExpansion_(maxExpansion) {}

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
  if (isOver_) joinPoint_ = std::make_shared<JoinPoint>();
}

void Broadcast::openHeader() {
  BlockReader blocks(std::make_unique<FilePrefix>(*file_, dueSize_), maxExpansion_);
  header_ = readHeader(blocks);
  sources_ = header_.sources;
  clock_ = GameClock(header_);
  decoder_ = KeyframeDecoder(header_);
  end_ = blocks.position().offset;
  std::array<std::uint8_t, preambleBytes + Frame::bytes> start{};
  read(0, start);
  seed_ = seedAfterHeader(start);
  joinPoint_ = std::make_shared<JoinPoint>();
  blocks_.emplace(std::move(blocks));
}

void Broadcast::scan() try {
  while (!isOver_) {
    const std::optional<Frame> frame = blocks_->peek();
    if (!frame) return;
    const std::optional<Bytes> body =
        isKeyframe(frame->type) ? blocks_->takeStored(*frame) : blocks_->take(*frame);
    if (!body) return;
    end_ = blocks_->position().offset;
    trackBlock(*frame, *body);
  }
} catch (const Error& error) {
  throw blocks_->located(error);
}

void Broadcast::trackBlock(const Frame& frame, Bytes body) {
  const BlockType type = frame.type;
  if (type == BlockType::Sources) {
    for (LateSource& source : decodeSources(body).sources) {
      sources_.push_back(std::move(source.name));
    }
  } else if (isKeyframe(type)) {
    trackKeyframe({type, (frame.flags & Frame::compressed) != 0, toBuffer(body)},
                  positionAfterGroup());
  } else if (type == BlockType::KeyframePromise) {
    promised_ = positionAfterGroup();
  } else if (type == BlockType::KeyframePiece && promised_) {
    if (const auto whole = pieces_.add(body))
      trackKeyframe(*whole, std::exchange(promised_, std::nullopt).value_or(KeyframePosition()));
  } else if (type == BlockType::Commands) {
    passGroup();
    group_.loadCommands(body, blocks_->work());
    nextTick_ = group_.firstTick();
    if (newestKeyframe_) joinableKeyframe_ = std::exchange(newestKeyframe_, std::nullopt);
  } else if (type == BlockType::Notes || type == BlockType::Rollbacks) {
    if (!group_.loadOutcome(type, body, blocks_->work()))
      malformed("the block does not belong to the chunk before it");
  } else if (type == BlockType::End) {
    if (body.size() != EndBody::bytes) malformed("the end block has the wrong size");
    isOver_ = true;
  }
}

void Broadcast::passGroup() {
  for (; nextTick_ < group_.endTick(); ++nextTick_) {
    const TickRecord& record = group_.at(nextTick_);
    hasTickLengths_ = hasTickLengths_ || record.microseconds;
    hasPredicted_ = hasPredicted_ || isPredicted(record);
    clock_.pass(record);
  }
}

Broadcast::KeyframePosition Broadcast::positionAfterGroup() {
  passGroup();
  return {.after = blocks_->position(),
          .sources = sources_.size(),
          .time = hasTickLengths_ ? std::optional(clock_.now()) : std::nullopt};
}

void Broadcast::trackKeyframe(const StoredBlock& block, KeyframePosition position) {
  const Keyframe* keyframe = decoder_.decode(block, blocks_->work());
  if (keyframe == nullptr || !keyframe->canResume || hasPredicted_) return;
  position.tick = decoder_.tick().value_or(Tick());
  position.save = keyframe->save;
  newestKeyframe_ = std::move(position);
}

std::shared_ptr<const JoinPoint> Broadcast::joinPoint() {
  if (isOver_ || !joinableKeyframe_) return joinPoint_;
  KeyframePosition keyframe = std::move(*joinableKeyframe_);
  joinableKeyframe_.reset();
  Header header = header_;
  startClip(header, {keyframe.tick + 1, std::move(keyframe.save),
                     std::span(sources_).first(keyframe.sources), keyframe.time});

  JoinPoint joinPoint{.position = keyframe.after,
                      .ticksSkipped = header.firstTick - header_.firstTick,
                      .fileSeed = seed_};
  BlockWriter opening(std::make_unique<MemoryOutput>(joinPoint.opening), Compression::Fast);
  writeHeader(opening, header);
  opening.flush();
  joinPoint.ownSeed = seedAfterHeader(joinPoint.opening);
  return joinPoint_ = std::make_shared<JoinPoint>(std::move(joinPoint));
}

void Broadcast::read(std::uint64_t offset, std::span<std::uint8_t> buffer) {
  file_->seek(offset);
  requireGrowth(file_->name(), buffer.size(), file_->read(buffer));
}

}  // namespace replay::spectate
