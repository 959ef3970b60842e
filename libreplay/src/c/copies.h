#pragma once

#include <deque>

#include "core/packed.h"
#include "replay/records.h"
#include "replay/replay.h"

namespace replay::c {

/// Owns what the C structs point to. A zero follows each copy, so the caller can read text as a
/// string, and empty data has a pointer that is not null.
class Copies {
 public:
  const char* keep(std::string_view text) { return texts_.emplace_back(text).c_str(); }
  replay_bytes keep(Bytes bytes) { return {keep(asText(bytes)), bytes.size()}; }

  /// A packed state is kept as JSON text.
  replay_bytes keepState(const Schema& schema, Bytes state) {
    JsonWriter scratch;
    return keep(packed::forLoading(schema, state, scratch));
  }

  replay_entry entry(std::string_view name, Bytes data) {
    return {keep(name), keep(data).data, data.size()};
  }
  std::vector<replay_entry> entries(std::span<const Attachment> attachments) {
    std::vector<replay_entry> list;
    for (const Attachment& each : attachments) list.push_back(entry(each.name, each.data));
    return list;
  }

  void clear() { texts_.clear(); }

 private:
  std::deque<std::string> texts_;  // Unlike a vector, it never moves them.
};

}  // namespace replay::c
