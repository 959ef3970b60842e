#include "container/group_stream.h"

#include <utility>

#include "container/late_history.h"
#include "core/limits.h"

namespace replay {

GroupStream::GroupStream(BlockReader& blocks, const IndexEntry& from, Tick firstTick,
                         std::span<const std::string> sources)
    : blocks_(blocks), firstTick_(firstTick) {
  restart(from, sources);
  bytesRead_[static_cast<std::size_t>(BlockType::Header)] = from.position.offset;
}

void GroupStream::restart(const IndexEntry& from, std::span<const std::string> sources) {
  next_ = from;
  sources_.truncate(sources.size());
  for (const std::string& name : sources.subspan(sources_.size())) sources_.add(name);
  joined_.clear();
  plays_ = {};
  ending_ = {.complete = false};
  unknownBlocks_ = {};
}

bool GroupStream::advance() {
  joined_.clear();
  if (ending_.complete) return false;
  // An index lookup may have moved the shared BlockReader since the last call.
  if (blocks_.position().offset != next_.position.offset) blocks_.seek(next_.position);
  while (const auto frame = blocks_.peek()) {
    const auto body = take(*frame);
    if (!body) break;
    if (frame->type == BlockType::Commands) {
      readGroup(*body);
      return true;
    }
    readBetweenGroups(*frame, *body);
    if (joined_.empty()) next_.position = blocks_.position();
    if (ending_.complete) break;
  }
  joined_.clear();
  if (!ending_.complete) crashes_.storeIn(ending_);
  return false;
}

std::optional<Bytes> GroupStream::take(const Frame& frame) {
  const auto body = blocks_.take(frame);
  const BlockType counted = frame.type == crashesBlock ? BlockType::Trailer : frame.type;
  const auto slot = isKnown(counted) ? static_cast<std::size_t>(counted) : 0;
  if (body) bytesRead_[slot] += Frame::bytes + frame.length;
  if (body && frame.type == BlockType::Play) plays_.add(*body);
  if (body && frame.type == BlockType::LateHistory) LateHistory::check(frame, *body);
  return body;
}

void GroupStream::readBetweenGroups(const Frame& frame, Bytes body) {
  if (!isKnown(frame.type)) {
    readOptional(frame, body);
  } else if (frame.type == BlockType::Sources && joined_.empty()) {
    JoinedSources found = decodeSources(body);
    if (found.firstId != sources_.size()) malformed("its sources are out of order");
    joined_ = std::move(found.sources);
  } else if (frame.type == BlockType::Trailer) {
    readTrailer(body, ending_);
  } else if (frame.type == BlockType::End) {
    readEnd(body);
  } else if (frame.type != BlockType::Index && frame.type != BlockType::IndexPage &&
             !standsAnywhere(frame.type)) {
    malformed("the block is out of place");
  }
}

void GroupStream::readOptional(const Frame& frame, Bytes body) {
  frame.type == crashesBlock ? crashes_.add(frame, body) : unknownBlocks_.add(frame, body, ending_);
}

void GroupStream::readGroup(Bytes commands) {
  group_.loadCommands(commands, blocks_.work());
  if (group_.firstTick() != next_.tick) malformed("the chunk's ticks do not follow those before");
  if (group_.endTick() - firstTick_ > limits::ticks) {
    throw Error(ErrorCode::Limit, "it claims more ticks than the limit of 2^30");
  }
  group_.setJoined(joined_, sources_.size());
  for (const LateSource& source : joined_) sources_.add(source.name);
  plays_.passChunk(group_.endTick());

  const std::uint64_t chunkEnd = blocks_.position().offset;
  stopsAfterChunk_ = !readOutcomes() && blocks_.position().offset == chunkEnd;
  next_.tick = group_.endTick();
  next_.position = blocks_.position();
  if (storedKeyframe_ && storedKeyframe_->type != BlockType::ViewKeyframe)
    next_.keyframeBefore = next_.tick - 1;
}

bool GroupStream::readOutcomes() {
  storedKeyframe_.reset();
  bool hadKeyframe = false;
  while (const auto frame = blocks_.peek()) {
    if (isKeyframe(frame->type) || frame->type == BlockType::KeyframePromise) {
      if (std::exchange(hadKeyframe, true)) malformed("the chunk before it has a keyframe already");
      keyframeOffset_ = blocks_.position().offset;
      if (!blocks_.takeKeyframe(*frame, storedKeyframe_)) break;
      bytesRead_[static_cast<std::size_t>(frame->type)] += Frame::bytes + frame->length;
      continue;
    }
    const bool belongsHere =
        isOutcome(frame->type) || !isKnown(frame->type) || standsAnywhere(frame->type);
    if (!belongsHere) return true;
    const auto body = take(*frame);
    if (!body) break;
    if (!isKnown(frame->type)) {
      readOptional(*frame, *body);
    } else if (isOutcome(frame->type) &&
               (hadKeyframe || !group_.loadOutcome(frame->type, *body, blocks_.work()))) {
      malformed("the block does not belong to the chunk before it");
    }
  }
  return false;
}

const Keyframe* GroupStream::decodeKeyframe(KeyframeDecoder& decoder,
                                            const std::function<void(Tick)>& loadBase) try {
  if (!storedKeyframe_) return nullptr;
  const Keyframe* keyframe = decoder.decode(*storedKeyframe_, blocks_.work(), loadBase);
  if (decoder.tick() != group_.endTick() - 1)
    malformed("a keyframe does not belong to the chunk before it");
  return keyframe;
} catch (const Error&) {
  blocks_.blame(keyframeOffset_);
  throw;
}

void GroupStream::readEnd(Bytes body) {
  if (EndBody::load(body).ticks != next_.tick - firstTick_) {
    malformed("the end block counts other ticks than the file has");
  }
  // A live stream may stay open after the end block, so only a file is checked for more data.
  if (blocks_.canSeek() && !blocks_.atEnd()) malformed("more data follows the end block");
  ending_.complete = true;
}

std::map<std::string, std::uint64_t> GroupStream::bytesByContent() const {
  std::array<std::string_view, std::tuple_size_v<decltype(bytesRead_)>> contents = {
      "unknown blocks", "header",    "header", "commands", "notes", "hashes",    "keyframes",
      "attachments",    "index",     "index",  "index",    "",      "keyframes", "keyframes",
      "keyframes",      "keyframes", "",       "hashes",   "",      "rollbacks", "history",
      "padding"};
  forEachKindWithEntries(
      [&](auto each) { contents[static_cast<std::size_t>(each.facts.block)] = each.facts.name; });
  std::map<std::string, std::uint64_t> bytes;
  for (std::size_t type = 0; type < contents.size(); ++type) {
    if (bytesRead_[type] != 0) bytes[std::string(contents[type])] += bytesRead_[type];
  }
  return bytes;
}

}  // namespace replay
