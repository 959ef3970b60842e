#pragma once

#include <string>
#include <vector>

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/diff.h"

namespace replay {

struct TypedValue {
  const Schema& schema;
  Bytes bytes;
};

/// Compares by field name and by value, so the two schemas may differ, and null equals empty and
/// 12.0 equals 12. Lists whose elements have an `id` match by it.
FieldDifferences compareValues(TypedValue a, TypedValue b,
                               std::size_t mostListed = FieldDifferences::mostListed);

/// For views whose hashes differ: it also lists fields that differ only in spelling, such as 0.0
/// and -0.0, since a hash sees that too. They come last.
FieldDifferences compareViews(TypedValue a, TypedValue b,
                              std::size_t mostListed = FieldDifferences::mostListed);

/// The fields that were written to get from `before` to `after`. A new object is listed, and so is
/// each field in it. With no `before`, all fields are new.
FieldDifferences writesBetween(const Schema& schema, std::optional<Bytes> before, Bytes after,
                               std::size_t mostListed);

/// Equal for values that compareValues() finds equal, and all but never for others.
std::uint64_t fingerprintOf(TypedValue value, JsonDocument& scratch);

/// Whether two texts are the same, or are JSON with the same value.
bool equalAsJson(std::string_view a, std::string_view b);

/// Writes an array of {"path", "a", "b"}.
void writeDifferences(JsonWriter& out, const FieldDifferences& differences);

}  // namespace replay
