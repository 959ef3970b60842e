#pragma once

// The only public header that includes Cap'n Proto. Games with JSON or raw payloads can do
// without it.

#include <capnp/message.h>
#include <capnp/schema.h>

#include "replay/bytes.h"
#include "replay/schema.h"

namespace replay {

/// Builds a Schema from `root` and every type that it uses. Costs a few microseconds per field.
Schema schemaOf(capnp::StructSchema root);

template <typename Struct>
Schema schemaOf() {
  return schemaOf(capnp::Schema::from<Struct>());
}

/// Serialises `message` as payloads and states are stored: one segment, with no segment table.
Buffer encode(capnp::MessageBuilder& message);
/// The same bytes as capnp::canonicalize() gives, in less time. They stay the same when the schema
/// gains a field that is not in use, so they suit a save.
Buffer encodeCanonical(capnp::MessageBuilder& message);

/// Reads a payload or a state as its generated type, without copying. Borrows `bytes`, which must
/// be aligned to 8 bytes; a Buffer is, and so are all bytes that come from the library. If the
/// bytes are damaged, the getters throw Cap'n Proto's own kj::Exception.
template <typename Struct>
class Decoded {
 public:
  explicit Decoded(Bytes bytes)
      : segment_(reinterpret_cast<const capnp::word*>(bytes.data()),
                 bytes.size() / sizeof(capnp::word)),
        message_(kj::arrayPtr(&segment_, 1), limitsFor(segment_.size())),
        root_(message_.getRoot<Struct>()) {}

  typename Struct::Reader operator*() const { return root_; }
  const typename Struct::Reader* operator->() const { return &root_; }

 private:
  // Cap'n Proto counts every re-read of a list against this limit, so it has to be generous. It
  // grows with the message's size, so that a few bytes cannot claim to hold a huge list.
  static capnp::ReaderOptions limitsFor(std::size_t words) {
    return {.traversalLimitInWords = words * 256 + (1U << 20)};
  }

  kj::ArrayPtr<const capnp::word> segment_;
  capnp::SegmentArrayMessageReader message_;
  typename Struct::Reader root_;
};

}  // namespace replay
