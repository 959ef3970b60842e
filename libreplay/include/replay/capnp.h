#pragma once

// The only public header that includes Cap'n Proto. Games with JSON or raw payloads can do
// without it.

#include <capnp/message.h>
#include <capnp/schema.h>

#include "replay/bytes.h"
#include "replay/schema.h"

namespace replay {

/// Describes `root` and every type that it uses. Takes some microseconds a field.
Schema schemaOf(capnp::StructSchema root);

template <typename Struct>
Schema schemaOf() {
  return schemaOf(capnp::Schema::from<Struct>());
}

/// A message in the form that payloads and states have: one segment, with no segment table.
Buffer encode(capnp::MessageBuilder& message);

/// Reads a payload or a state as its generated type, without copying. Borrows `bytes`, which must
/// be aligned to 8 bytes, as a Buffer and all that the library hands out are. Cap'n Proto throws
/// its own kj::Exception from getters if the bytes are damaged.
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
  // The limit counts every re-read of a list, so it has to be generous for large states, yet tied
  // to the size so that a few bytes cannot claim a huge list.
  static capnp::ReaderOptions limitsFor(std::size_t words) {
    return {.traversalLimitInWords = words * 256 + (1U << 20)};
  }

  kj::ArrayPtr<const capnp::word> segment_;
  capnp::SegmentArrayMessageReader message_;
  typename Struct::Reader root_;
};

}  // namespace replay
