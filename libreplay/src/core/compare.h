#pragma once

#include <string>
#include <vector>

#include "core/json.h"
#include "replay/diff.h"

namespace replay {

struct TypedValue {
  const Schema& schema;
  Bytes bytes;
};

/// What becomes of the members that only `b` has: those of a JSON object, and the fields of a
/// struct that only b's schema has. An element that a list has gained always differs.
/// AreLeftOut also allows a packed enum to gain names, if the data is the same.
enum class NewMembers { Differ, AreLeftOut };

/// Compares by field name, so the two schemas may differ. It tells apart exactly what the canonical
/// hash does: 12.0 equals 12, but -0.0 is not 0.0, and a missing member is not null. A null pointer
/// in a struct equals the value that it stands for. Lists whose elements have an `id` match by it.
FieldDifferences compareValues(TypedValue a, TypedValue b,
                               std::size_t mostListed = FieldDifferences::mostListed,
                               NewMembers newMembers = NewMembers::Differ);

/// For views whose hashes differ: it also lists fields that differ only in spelling, such as 1 and
/// 1.0, since a game's own hash may see that too. They come last.
FieldDifferences compareViews(TypedValue a, TypedValue b,
                              std::size_t mostListed = FieldDifferences::mostListed);

/// The fields that were written to get from `before` to `after`. A new object is listed, and so is
/// each field in it. With no `before`, all fields are new.
FieldDifferences writesBetween(const Schema& schema, std::optional<Bytes> before, Bytes after,
                               std::size_t mostListed);

/// Whether two texts are the same, or are JSON with the same value.
bool equalAsJson(std::string_view a, std::string_view b);

}  // namespace replay
