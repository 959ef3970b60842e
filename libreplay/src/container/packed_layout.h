#pragma once

// The types of a packed value, prepared for finding where its rows start.

#include "container/packed_parts.h"
#include "core/packed.h"

namespace replay {

struct ValueLayout;

/// Describes a small value whose id, if it has one, is a number at a fixed offset, and whose other
/// fields have fixed sizes, are optionals of such, or are texts or tables.
struct PlainRow {
  std::uint16_t size = 0;  ///< The least that it has. It is 0 for a type that is not plain.
  std::uint16_t idOffset = 0;
  bool hasSteps = false;
  /// If its one step is a text or a block, this is the end of that count. Otherwise it is 0.
  std::uint16_t countEnd = 0;
  std::uint64_t idMask = 0;
  const ValueLayout* layout = nullptr;
};

/// A type, in the form that gets past a value of it most quickly.
struct ValueLayout {
  /// Passes `before` bytes, and then a value whose size varies.
  struct Step {
    std::size_t before;
    /// If the value is a count and that many items of one size, this is the size.
    std::size_t itemBytes;
    const ValueLayout* layout;  ///< Null for such a value.
    bool isFlag = false;        ///< Whether its count is the one byte of an optional.
  };

  packed::Kind kind = packed::Kind::Const;
  std::uint32_t count = 0;  ///< An array's length.
  std::uint32_t name = 0;   ///< The key of a struct's field.
  /// A struct's fields, or else what it holds. A map holds structs whose id is its key.
  std::vector<ValueLayout> inner;
  /// The steps of a struct are those of all its fields.
  std::vector<Step> steps;
  std::size_t tail = 0;  ///< The bytes after the last step.

  const ValueLayout* id = nullptr;  ///< That field, if a struct has it.
  std::size_t stepsBeforeId = 0;
  std::size_t bytesBeforeId = 0;  ///< After those steps.
  PlainRow plain;
};

/// A key is never 0.
inline std::uint32_t keyOfBits(std::uint64_t bits) {
  return static_cast<std::uint32_t>(bits * 0x9e3779b97f4a7c15 >> 32) | 1;
}

/// Fills `layout`, which must not move afterwards.
void addLayoutOf(const packed::Type& type, ValueLayout& layout);

}  // namespace replay
