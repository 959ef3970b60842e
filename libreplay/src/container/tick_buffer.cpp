#include "container/tick_buffer.h"

#include <algorithm>

namespace replay {

void TickBuffer::reset(Tick newTick) {
  tick = newTick;
  joined.clear();
  rejections.clear();
  microseconds.reset();
  markers.clear();
  attachments.clear();
  keyframe.reset();
  history.reset();
  bytes_.clear();
  commands_.clear();
  hashes_.clear();
}

void TickBuffer::assign(const TickRecord& record) {
  reset(record.tick);
  joined.assign(record.joined.begin(), record.joined.end());
  for (const Command& command : record.commands) addCommand(command.source, command.payload);
  rejections.assign(record.rejections.begin(), record.rejections.end());
  microseconds = record.microseconds;
  for (const Hash& hash : record.hashes) addHash(hash);
  markers.assign(record.markers.begin(), record.markers.end());
  attachments.assign(record.attachments.begin(), record.attachments.end());
  if (record.keyframe != nullptr) keyframe = *record.keyframe;
  if (record.history) history = toBuffer(*record.history);
}

TickBuffer::Slice TickBuffer::store(Bytes bytes) {
  // Cap'n Proto reads payloads in place, and needs them aligned.
  const std::size_t offset = (bytes_.size() + 7) / 8 * 8;
  bytes_.resize(offset);
  bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
  return {offset, bytes.size()};
}

void TickBuffer::addCommand(SourceId source, Bytes payload) {
  commands_.push_back({source, store(payload)});
}

void TickBuffer::addHash(const Hash& hash) {
  hashes_.push_back({store(asBytes(hash.channel)), store(hash.value), hash.span, hash.byModel});
}

const TickRecord& TickBuffer::record() {
  commandViews_.clear();
  for (const auto& command : commands_)
    commandViews_.push_back({command.source, view(command.payload)});
  hashViews_.clear();
  for (const auto& hash : hashes_)
    hashViews_.push_back({asText(view(hash.channel)), view(hash.value), hash.span, hash.byModel});
  record_ = {tick,
             joined,
             commandViews_,
             rejections,
             microseconds,
             hashViews_,
             markers,
             attachments,
             keyframe ? &*keyframe : nullptr,
             history ? std::optional<Bytes>(*history) : std::nullopt};
  return record_;
}

}  // namespace replay
