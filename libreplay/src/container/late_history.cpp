#include "container/late_history.h"

#include "container/entry_list.h"
#include "core/error_from.h"
#include "core/limits.h"

namespace replay {
namespace {

/// Returns the tick of the first entry. The entries borrow `body`, which must be aligned.
Tick readLateEntries(const Frame& frame, Bytes body, std::vector<std::optional<Bytes>>& entries) {
  if ((frame.flags & Frame::compressed) != 0) malformed("its late history is compressed");
  return readMessage<format::History>(body, [&](format::History::Reader in) {
    if (in.getFirstTick() < 0 || in.getFirstTick() > limits::firstTick + limits::ticks)
      malformed("its late history is of no tick");
    entries.resize(limited(in.getLengths(), limits::ticksPerChunk, "ticks").size());
    forEachEntry(in.getLengths(), toBytes(in.getEntries()), "late history",
                 [&](std::uint32_t position, Bytes entry) { entries[position] = entry; });
    return Tick{in.getFirstTick()};
  });
}

}  // namespace

void HistoryRun::add(std::optional<Bytes> entry) {
  lengths.push_back(entry ? entry->size() + 1 : 0);
  if (entry) entries.insert(entries.end(), entry->begin(), entry->end());
}

Buffer HistoryRun::encode() const {
  Buffer body;
  encodeEntries(body, first, lengths, entries);
  return body;
}

LateHistory::LateHistory(BlockReader& blocks) : blocks_(blocks) {
  std::optional<Frame> frame;
  if (blocks.canSeek()) errorFrom([&] { frame = blocks.peek(); });
  if (!frame || frame->type != BlockType::LateHistory) return;
  const BlockPosition start = blocks.position();
  // Late history stands near a file's end, so recovery has to find it beyond any damage.
  while (const std::optional<Error> error = errorFrom([&] { search(); })) {
    if (error->code() == ErrorCode::Io) throw Error(*error);
    if (!blocks.resynchronise(1)) break;
  }
  entries_.clear();
  blocks.seek(start);
}

bool LateHistory::isAnnouncedIn(BufferedInput& input) {
  const auto frameAt = [&](std::size_t offset, std::uint64_t seed) {
    const Bytes start = input.peek(offset + Frame::bytes);
    return start.size() == offset + Frame::bytes ? Frame::load(&start[offset], seed) : std::nullopt;
  };
  const auto header = frameAt(preambleBytes, checksumOf(input.peek(preambleBytes)));
  if (!header || header->length > limits::blockBytes) return false;
  const auto next = frameAt(preambleBytes + Frame::bytes + header->length, header->bodyChecksum);
  return next && next->type == BlockType::LateHistory;
}

void LateHistory::search() {
  for (auto frame = blocks_.peek(); frame && frame->type != BlockType::End;
       frame = blocks_.peek()) {
    const BlockPosition position = blocks_.position();
    if (frame->type != BlockType::LateHistory || frame->length == 0) {
      if (!blocks_.takeStored(*frame)) return;
      continue;
    }
    load();
    if (!entries_.empty() && (places_.empty() || first_ >= places_.back().end))
      places_.push_back({first_, first_ + std::ssize(entries_), position});
  }
}

void LateHistory::check(const Frame& frame, Bytes body) {
  std::vector<std::optional<Bytes>> entries;
  if (frame.length > 0) readLateEntries(frame, body, entries);
}

void LateHistory::load() {
  entries_.clear();
  const std::optional<Frame> frame = blocks_.peek();
  // take() would overwrite a body that the caller still holds.
  const std::optional<Bytes> body = frame ? blocks_.takeStored(*frame) : std::nullopt;
  if (!frame || !body) malformed("its late history is cut off");
  copyInto(bytes_, *body);
  first_ = readLateEntries(*frame, bytes_, entries_);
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
  if (!entries_[record.tick - first_]) return record;
  record_ = record;
  record_.history = entries_[record.tick - first_];
  return record_;
}

}  // namespace replay
