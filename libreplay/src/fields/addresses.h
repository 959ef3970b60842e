#pragma once

// Where fields of a state are in memory, as plain data that can leave a plug-in or a process.

#include <map>

#include "core/members.h"

namespace replay {

/// The optional call that asks a described game for FieldAddresses. Its argument is a list of
/// paths.
constexpr std::string_view locateFieldsCall = "locateFields";

struct FieldAddress {
  /// A bit-field counts as the unsigned bytes that hold it.
  enum class Type : std::uint8_t { Signed, Unsigned, Float, Bool, Pointer, Text };

  std::size_t asked = 0;  ///< The index of the path that led to it.
  std::string path;
  std::uint64_t address = 0;
  std::size_t size = 0;  ///< Zero if the field is computed, and so has no address.
  Type type = Type::Unsigned;

  // The rest says how its bytes are printed.

  std::size_t firstBit = 0;
  std::size_t bitCount = 0;  ///< Zero if it is no bit-field.
  bool hasSignedBits = false;
  std::optional<std::size_t> names;  ///< An index into FieldAddresses::names.
  /// A pointer to one of the first `length` elements of `table` is printed as that element's index.
  std::uint64_t table = 0;
  std::uint64_t stride = 0;
  std::uint64_t length = 0;
};

struct FieldAddresses {
  /// The JSON that numbers or pointers stand for, by their decimal digits.
  using Names = std::map<std::string, std::string>;

  std::vector<FieldAddress> fields;
  std::vector<Names> names;

  /// Prints the bytes of one of the fields as the state does. Nothing for a pointer to an object
  /// that the state did not show.
  [[nodiscard]] std::optional<std::string> print(const FieldAddress& field, Bytes bytes) const;
};

void listMembers(Members& members, FieldAddress& field);
void listMembers(Members& members, FieldAddresses& addresses);

}  // namespace replay
