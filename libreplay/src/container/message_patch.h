#pragma once

// A patch between two Cap'n Proto messages that follows their structure, as formats/rply.md
// specifies it. The result has the same values as the new message, though perhaps another layout.

#include "container/key_matcher.h"
#include "container/scratch_bytes.h"
#include "core/wire.h"

namespace replay {

/// Writes one patch after another, and keeps its memory.
class MessagePatchWriter {
 public:
  /// Appends nothing if the two have equal values. `types` only helps to pair list elements by
  /// their `id`. Throws Error (BadInput) if either is not a message of one segment.
  void write(Bytes before, Bytes after, const TypeTable& types, ScratchBytes& out);

 private:
  std::vector<KeyMatcher> matchers_;  // One for each depth.
};

/// A message that patches change in place, so that each costs only what it changes.
class PatchedMessage {
 public:
  /// Starts from a copy of `message`. Throws Error.
  void assign(Bytes message);
  /// Throws Error. The message must then be assigned again.
  void apply(Bytes patch);
  /// Drops what patches have replaced, which otherwise stays between the parts that are in use.
  void compact() { copyCompactly(bytes()); }

  /// Valid until the next call.
  [[nodiscard]] Bytes bytes() const { return words_.bytes(); }

 private:
  void copyCompactly(Bytes message);

  wire::Builder words_;
  wire::Builder spare_;
  std::size_t compactBytes_ = 0;  // The size after the last compact().
};

}  // namespace replay
