#pragma once

// Cap'n Proto lets a list of numbers or pointers become a list of structs that start with that
// type. Old values stay as they are, so a list of structs is read in either form.

#include "core/wire.h"

namespace replay {

/// When a list's element type changes from `was` to the struct `now`, returns the field of `now`
/// that holds the old values. Returns null for any other change. The field's own type is not
/// checked.
inline const FieldType* fieldForOldElements(ValueType was, ValueType now, const TypeTable& types) {
  if (was.is(TypeKind::Struct) || !now.is(TypeKind::Struct)) return nullptr;
  const std::vector<FieldType>& fields = types.structs()[now.index].fields;
  return fields.empty() ? nullptr : &fields.front();
}

namespace wire {

/// Reads a list whose elements should have the size `expected`. If structs are expected, any older
/// element size is accepted, except bits.
inline List readListOf(Reader& reader, Pointer pointer, ElementSize expected) {
  const List list = reader.readList(pointer);
  const bool becameStructs = expected == ElementSize::Struct && list.size != ElementSize::Bit;
  if (list.size != expected && list.count != 0 && !becameStructs) {
    misfit("a list has elements of another type");
  }
  return list;
}

/// Returns a list element as a struct. A number is copied into `word`, which the result borrows.
inline Struct elementAsStruct(const List& list, std::size_t index, std::uint64_t& word) {
  if (list.size == ElementSize::Struct) return list.structAt(index);
  if (list.size == ElementSize::Pointer) return {list.pointerAt(index), 0, 1};
  word = loadBits(list.first.start, index, bitsOf(list.size));
  return {reinterpret_cast<const std::uint8_t*>(&word), 1, 0};
}

}  // namespace wire
}  // namespace replay
