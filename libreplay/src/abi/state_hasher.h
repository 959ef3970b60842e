#pragma once

#include "core/canonical_writer.h"
#include "core/packed.h"
#include "replay/schema.h"

namespace replay {

/// XXH3-64, with the widest instructions that this processor has.
std::uint64_t hashOfBytes(Bytes bytes);

/// Hashes the state of a game that has no hash of its own. Replays hold the results, so they must
/// never change. docs/c.md and formats/packed.md define them.
class StateHasher {
 public:
  /// Hashes JSON by its value, whether it is text or packed, and anything else by its bytes. Throws
  /// Error (BadInput) for an invalid value.
  std::uint64_t operator()(const Schema& schema, Bytes state);

 private:
  JsonDocument document_;
  packed::Reader packed_;
  CanonicalWriter canonical_;
};

}  // namespace replay
