#pragma once

// The body of a block that has at most one entry for each tick: history, late history or rollbacks.

#include <fmt/format.h>

#include "container/messages.h"
#include "container/varint.h"

namespace replay {

/// Each of `lengths` is one more than its entry's, or 0 for a tick with none.
inline void encodeEntries(Buffer& body, Tick first, std::span<const std::uint32_t> lengths,
                          Bytes entries) {
  buildFlatMessage<format::History>(body, {lengths.size_bytes(), entries.size()}, [&](auto root) {
    root.setFirstTick(first.value);
    root.setLengths({lengths.data(), lengths.size()});
    root.setEntries(toData(entries));
  });
}

/// Calls `visit` with the position of each tick that has an entry, and with that part of `entries`.
/// `name` is for an error.
template <typename Visit>
void forEachEntry(capnp::List<std::uint32_t>::Reader lengths, Bytes entries, std::string_view name,
                  Visit visit) {
  ByteCursor rest(entries);
  std::uint32_t position = 0;
  for (const std::uint32_t length : lengths) {
    if (length != 0) visit(position, rest.take(length - 1));
    ++position;
  }
  if (rest.left() != 0) malformed(fmt::format("more data follows the {}'s entries", name));
}

}  // namespace replay
