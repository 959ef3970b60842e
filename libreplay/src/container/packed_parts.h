#pragma once

// Divides a packed value into the parts that a patch pairs: the fields of its large structs, and
// the elements of its large lists and maps.

#include <memory>
#include <span>
#include <vector>

#include "replay/bytes.h"

namespace replay {

/// A smaller part is not divided.
constexpr std::size_t largePartBytes = 256;

/// A part ends where the one after it starts. Even a last one has another after it.
struct PackedPart {
  std::uint32_t offset = 0;
  std::uint32_t key = 0;  ///< A hash of a field's name, an element's id or a map's key; or 0.
  std::uint32_t firstChild = 0;
  std::uint32_t children = 0;  ///< 0 if the part is not divided.

  [[nodiscard]] std::uint32_t end() const { return (this + 1)->offset; }
};

/// Holds the parts of one value. It keeps its memory for the next.
class PackedParts {
 public:
  /// The whole value. Its children are the data and the types.
  [[nodiscard]] const PackedPart& root() const { return parts_.front(); }
  [[nodiscard]] std::span<const PackedPart> childrenOf(const PackedPart& part) const {
    return {&parts_[part.firstChild], part.children};
  }

 private:
  friend class PackedDivider;

  std::vector<PackedPart> parts_;
};

/// Divides one value after another. It works out their layout only when the types change.
class PackedDivider {
 public:
  PackedDivider();
  PackedDivider(PackedDivider&&) noexcept;
  PackedDivider& operator=(PackedDivider&&) noexcept;
  ~PackedDivider();

  /// Throws Error if `value` breaks the format.
  void divide(Bytes value, PackedParts& parts);

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace replay
