#pragma once

#include "core/canonical_json.h"
#include "replay/schema.h"

namespace replay {

/// Hashes the state of a game that has no hash of its own. Replays hold the results, so they must
/// never change. docs/c.md defines them.
class StateHasher {
 public:
  /// Hashes JSON by its value, and anything else by its bytes. Throws Error (BadInput) for invalid
  /// JSON.
  std::uint64_t operator()(const Schema& schema, Bytes state);

 private:
  JsonDocument document_;
  CanonicalJson canonical_;
};

}  // namespace replay
