#include "container/tick_buffer.h"

#include <utility>

#include "core/commands.h"

namespace replay {
namespace {

/// Makes `owned` a copy of `records`, and keeps its memory.
template <typename T>
void copyRecords(std::vector<T>& owned, std::span<const T> records) {
  records.empty() ? owned.clear() : owned.assign(records.begin(), records.end());
}
template <typename T>
void copyRecords(std::optional<T>& owned, std::span<const T> records) {
  records.empty() ? owned.reset() : void(owned = records[0]);
}
void copyRecords(std::optional<Buffer>& owned, std::span<const Bytes> records) {
  records.empty() ? owned.reset() : void(owned = toBuffer(records[0]));
}

}  // namespace

void TickBuffer::reset(Tick newTick) {
  tick = newTick;
  workLimit = UINT64_MAX;
  forEachKind<kind::Hashes, kind::History>([&](auto each) { copyRecords(this->*each.owned, {}); });
  if (history) spareHistory_ = *std::exchange(history, std::nullopt);
  bytes_.clear();
  commands_.clear();
  hashes_.clear();
}

void TickBuffer::assign(const TickRecord& record) {
  reset(record.tick);
  workLimit = record.workLimit;
  for (const Command& command : record.commands) addCommand(command.source, command.payload);
  for (const Hash& hash : record.hashes) addHash(hash);
  if (record.history) setHistory(*record.history);
  forEachKind<kind::Hashes, kind::History>(
      [&](auto each) { copyRecords(this->*each.owned, each.in(record)); });
}

void TickBuffer::assignWithoutCommands(TickRecord record) {
  record.commands = {};
  record.rejections = {};
  assign(record);
}

void TickBuffer::addInPlaceOf(const Command& command, const TickRecord& record,
                              std::size_t position) {
  if (const std::string* reason = rejectionOf(record, position))
    rejections.push_back({static_cast<std::uint32_t>(commandCount()), *reason});
  addCommand(command.source, command.payload);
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

void TickBuffer::setHistory(Bytes entry) {
  if (!history) history = std::exchange(spareHistory_, {});
  history->clear();
  if (entry.size() > history->capacity()) history->reserve(entry.size() + entry.size() / 2);
  history->assign(entry.begin(), entry.end());
}

const TickRecord& TickBuffer::record() {
  commandViews_.clear();
  for (const auto& command : commands_)
    commandViews_.push_back({command.source, view(command.payload)});
  hashViews_.clear();
  for (const auto& hash : hashes_)
    hashViews_.push_back({asText(view(hash.channel)), view(hash.value), hash.span, hash.byModel});
  record_.tick = tick;
  record_.workLimit = workLimit;
  record_.commands = commandViews_;
  record_.hashes = hashViews_;
  record_.keyframe = keyframe ? &*keyframe : nullptr;
  forEachKind<kind::Hashes, kind::Keyframes>(
      [&](auto each) { record_.*each.viewed = this->*each.owned; });
  return record_;
}

}  // namespace replay
