#pragma once

// Block bodies that are Cap'n Proto messages.

#include <capnp/serialize.h>

#include "container/block_writer.h"
#include "container/source_list.h"
#include "core/endian.h"
#include "core/limits.h"
#include "core/schema_codec.h"
#include "replay/records.h"

namespace replay {

/// Queues a block whose root struct `fill` builds.
template <typename Root, typename Fill>
void addMessage(BlockWriter& blocks, BlockType type, Fill fill) {
  // A stack buffer that is large enough for the messages that a journal writes every tick.
  capnp::word firstSegment[32] = {};
  capnp::MallocMessageBuilder message(firstSegment);
  fill(message.initRoot<Root>());
  const auto words = capnp::messageToFlatArray(message);
  blocks.add(type, {words.asBytes().begin(), words.asBytes().size()}, {}, flagsOf(type));
}

/// Builds a message in the memory of `body`, and so with no copy of its own. `lists` are the sizes
/// in bytes of all that the root points to.
template <typename Root, typename Fill>
void buildFlatMessage(Buffer& body, std::initializer_list<std::size_t> lists, Fill fill) {
  std::size_t words = 1 + capnp::sizeInWords<Root>();
  for (const std::size_t bytes : lists) words += (bytes + 7) / 8;
  const std::size_t size = (1 + words) * sizeof(capnp::word);
  makeRoom(body, size);
  body.assign(size, 0);
  storeLittle(&body[4], static_cast<std::uint32_t>(words));  // The table of one segment.
  capnp::FlatMessageBuilder message({reinterpret_cast<capnp::word*>(body.data()) + 1, words});
  fill(message.initRoot<Root>());
}

/// Calls `read` with the root of `body`, which must be aligned. Throws Error (Corrupt).
template <typename Root, typename Read>
auto readMessage(Bytes body, Read read) {
  const std::size_t words = body.size() / sizeof(capnp::word);
  return readingMessage([&] {
    capnp::FlatArrayMessageReader message(
        {reinterpret_cast<const capnp::word*>(body.data()), words},
        {.traversalLimitInWords = 4 * words + 64});
    return read(message.getRoot<Root>());
  });
}

/// Returns `list`, or throws Error (Limit) if it has more than `most` elements. A huge list can
/// compress to almost nothing, yet each element takes memory once it is decoded.
template <typename List>
List limited(List list, std::size_t most, std::string_view what) {
  if (list.size() <= most) return list;
  throw Error(ErrorCode::Limit, "it is past the limit of " + std::to_string(most) + " " +
                                    std::string(what) + " in a block");
}

/// Builds a list with one element for each of `items`.
template <typename List, typename Items, typename Fill>
void fillList(List list, const Items& items, Fill fill) {
  unsigned position = 0;
  for (const auto& item : items) fill(list[position++], item);
}

inline void encodeSource(format::Source::Builder out, const LateSource& source) {
  out.setName(toText(source.name));
  out.setTick(source.joins.value);
}

inline void encodeAttachment(format::Attachment::Builder out, const Attachment& attachment) {
  out.setName(toText(attachment.name));
  out.setData(toData(attachment.data));
}

inline Attachment decodeAttachment(format::Attachment::Reader in) {
  return {toString(in.getName()), toBuffer(toBytes(in.getData()))};
}

inline std::vector<LateSource> decodeSourceList(capnp::List<format::Source>::Reader list) {
  std::vector<LateSource> sources;
  for (const auto in : limited(list, limits::sources, "sources")) {
    sources.push_back({toString(in.getName()), {in.getTick()}});
  }
  return sources;
}

}  // namespace replay
