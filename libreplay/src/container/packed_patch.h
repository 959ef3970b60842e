#pragma once

#include "container/byte_patch.h"
#include "container/packed_parts.h"

namespace replay {

/// Writes byte patches between packed values. It pairs fields by name, and elements by their `id`
/// or else by how alike they are, so a list that gains an element costs only that element.
class PackedPatcher {
 public:
  /// `before` is the last call's `after`, unless forget() was called since. Throws Error if either
  /// breaks the format.
  void write(Bytes before, Bytes after, ScratchBytes& out);
  void forget() { knowsBefore_ = false; }

 private:
  PackedDivider divider_;
  PackedParts before_;
  PackedParts after_;
  bool knowsBefore_ = false;
  std::vector<std::uint32_t> rowsByKey_;
  MoveSamples samples_;
};

}  // namespace replay
