#include "container/late_history.h"

#include "container/messages.h"
#include "container/varint.h"
#include "core/error_from.h"
#include "core/limits.h"

namespace replay {

void HistoryRun::add(std::optional<Bytes> entry) {
  lengths.push_back(entry ? entry->size() + 1 : 0);
  if (entry) entries.insert(entries.end(), entry->begin(), entry->end());
}

Buffer HistoryRun::encode() const {
  Buffer body;
  const std::size_t lengthBytes = lengths.size() * sizeof(std::uint32_t);
  buildFlatMessage<format::History>(body, {lengthBytes, entries.size()}, [&](auto root) {
    root.setFirstTick(first.value);
    root.setLengths({lengths.data(), lengths.size()});
    root.setEntries(toData(entries));
  });
  return body;
}

LateHistory::LateHistory(BlockReader& blocks) : blocks_(blocks) {
  if (!blocks.canSeek()) return;
  const BlockPosition start = blocks.position();
  errorFrom([&] {
    std::optional<Frame> frame = blocks.peek();
    if (!frame || frame->type != BlockType::LateHistory) return;
    for (; frame && frame->type != BlockType::End; frame = blocks.peek()) {
      const BlockPosition position = blocks.position();
      if (frame->type != BlockType::LateHistory || frame->length == 0) {
        if (!blocks.takeStored(*frame)) return;
        continue;
      }
      load();
      if (!places_.empty() && first_ < places_.back().end) return;
      places_.push_back({first_, first_ + std::ssize(entries_), position});
    }
  });
  entries_.clear();
  if (blocks.position().offset != start.offset) blocks.seek(start);
}

void LateHistory::load() {
  entries_.clear();
  const std::optional<Frame> frame = blocks_.peek();
  // The block is never compressed. take() would overwrite a body that the caller still holds.
  const std::optional<Bytes> body = frame ? blocks_.takeStored(*frame) : std::nullopt;
  if (!body) malformed("its late history is cut off");
  copyInto(bytes_, *body);
  readMessage<format::History>(bytes_, [&](format::History::Reader in) {
    if (in.getFirstTick() < 0 || in.getFirstTick() > limits::firstTick + limits::ticks)
      malformed("its late history is of no tick");
    first_ = {in.getFirstTick()};
    ByteCursor rest(toBytes(in.getEntries()));
    for (const std::uint32_t length : limited(in.getLengths(), limits::ticksPerChunk, "ticks"))
      entries_.push_back(length != 0 ? std::optional(rest.take(length - 1)) : std::nullopt);
    return true;
  });
}

const TickRecord& LateHistory::merge(const TickRecord& record) {
  const auto place = std::ranges::upper_bound(places_, record.tick, {}, &Place::end);
  if (place == places_.end() || record.tick < place->first) return record;
  if (first_ != place->first || entries_.empty()) {
    const BlockPosition position = blocks_.position();
    blocks_.seek(place->position);
    load();
    blocks_.seek(position);
    if (first_ != place->first || first_ + std::ssize(entries_) != place->end)
      malformed("it changed while it was read");
  }
  record_ = record;
  record_.history = entries_[record.tick - first_];
  return record_;
}

}  // namespace replay
