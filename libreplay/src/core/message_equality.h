#pragma once

#include "core/wire.h"

namespace replay::wire {

inline bool haveSameSizes(Struct a, Struct b) {
  return a.dataWords == b.dataWords && a.pointers == b.pointers;
}

/// Tests whether parts of two messages hold the same structs, lists and bytes, wherever those lie.
/// It needs no schema. So parts that it tells apart may still have equal values, such as a null
/// pointer and an empty text. It borrows the readers, and throws as they do.
class Equality {
 public:
  /// The sizes are those of the two messages.
  Equality(Reader& left, std::size_t leftBytes, Reader& right, std::size_t rightBytes)
      : left_(left), right_(right), leftBytes_(leftBytes), rightBytes_(rightBytes) {}

  bool isSame(Struct a, Struct b, int depth) {
    if (!haveSameSizes(a, b) || !areSameWords(a.start, b.start, a.dataWords)) return false;
    for (std::size_t index = 0; index < a.pointers; ++index) {
      if (!isSame(a.pointer(index), b.pointer(index), depth + 1)) return false;
    }
    return true;
  }

  bool isSame(Pointer a, Pointer b, int depth) {
    if (a == nullptr || b == nullptr) return isNull(a) && isNull(b);
    const auto left = loadLittle<std::uint64_t>(a);
    const auto right = loadLittle<std::uint64_t>(b);
    // All of a pointer but its offset gives the kind and the size of its target.
    if (((left ^ right) & 0xffffffff00000003) != 0) return false;
    // Most pointers in a large state lead to short texts. Three words cover those with no loop.
    constexpr std::uint64_t kindAndElementSize = 0x700000003;
    constexpr std::uint64_t listOfBytes = 0x200000001;
    const std::size_t last = ((left >> 35) - 1) / wordBytes * wordBytes;
    const std::size_t inLeft = offsetOfTarget(left_, a);
    const std::size_t inRight = offsetOfTarget(right_, b);
    if ((left & kindAndElementSize) != listOfBytes || last > 2 * wordBytes ||
        std::max(inLeft, inLeft + last) >= leftBytes_ ||
        std::max(inRight, inRight + last) >= rightBytes_) {
      return left == 0 || right == 0 ? left == right : haveSameTarget(a, b, depth);
    }
    const auto differenceAt = [&](std::size_t offset) {
      return loadLittle<std::uint64_t>(left_.root() + inLeft + offset) ^
             loadLittle<std::uint64_t>(right_.root() + inRight + offset);
    };
    return (differenceAt(0) | differenceAt(last / 2) | differenceAt(last)) == 0;
  }

 private:
  static std::size_t offsetOfTarget(const Reader& reader, Pointer pointer) {
    const std::ptrdiff_t words = (loadLittle<std::int32_t>(pointer) >> 2) + 1;
    return pointer - reader.root() + words * std::ptrdiff_t{wordBytes};
  }

  static bool areSameWords(const std::uint8_t* a, const std::uint8_t* b, std::size_t count) {
    return count == 0 || std::memcmp(a, b, count * wordBytes) == 0;
  }

  /// For two pointers that differ only in their offsets.
  bool haveSameTarget(Pointer a, Pointer b, int depth);

  Reader& left_;
  Reader& right_;
  std::size_t leftBytes_;
  std::size_t rightBytes_;
};

}  // namespace replay::wire
