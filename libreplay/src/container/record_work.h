#pragma once

// What a replay's records count towards the limit of core/work.h.

#include "container/record_kinds.h"
#include "core/work.h"

namespace replay::work {

inline std::uint64_t of(const Command& command) { return ofRecord + command.payload.size(); }
inline std::uint64_t of(const Rejection& rejection) { return ofRecord + rejection.reason.size(); }
inline std::uint64_t of(const Marker& marker) { return ofRecord + marker.name.size(); }
inline std::uint64_t of(const Hash& hash) {
  return ofRecord + hash.channel.size() + hash.value.size();
}
inline std::uint64_t of(const Attachment& attachment) {
  return ofRecord + attachment.name.size() + attachment.data.size();
}

template <typename Record>
std::uint64_t of(std::span<const Record> records) {
  std::uint64_t sum = 0;
  for (const Record& record : records) sum += of(record);
  return sum;
}

/// Of a tick's records, but for its commands, history and keyframe.
inline std::uint64_t ofOutcome(const TickRecord& tick) {
  return of(tick.rejections) + of(tick.hashes) + of(tick.markers) + of(tick.attachments) +
         ofRollbackByte * tick.rollbacks.value_or(Bytes()).size();
}

/// The memory for looking into a state of that schema. Raw bytes make no tree.
inline std::uint64_t ofTree(const Schema& schema, std::uint64_t size) {
  return schema.encoding() == Schema::Encoding::Raw ? 0 : ofTree(size);
}

}  // namespace replay::work
