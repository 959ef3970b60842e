#pragma once

#include <string>
#include <vector>

#include "core/json.h"
#include "core/json_writer.h"
#include "replay/schema.h"

namespace replay {

/// One field in which two values differ. `a` and `b` are JSON, and null on a side that lacks it.
struct FieldDifference {
  std::string path;  ///< Such as `workers[id=17].x`, or `bytes[0x01a2]` with no schema.
  std::string a;
  std::string b;
  std::optional<std::uint64_t> ulps;  ///< For floats, where measured: how many lie from a to b.

  friend bool operator==(const FieldDifference&, const FieldDifference&) = default;
};

struct FieldDifferences {
  static constexpr std::size_t mostListed = 1000;

  std::vector<FieldDifference> listed;
  std::size_t total = 0;

  void add(std::string_view path, std::string_view a, std::string_view b) {
    if (++total <= mostListed)
      listed.push_back({std::string(path), std::string(a), std::string(b)});
  }
  [[nodiscard]] bool empty() const { return total == 0; }
};

struct TypedValue {
  const Schema& schema;
  Bytes bytes;
};

/// Compares by field name and by value, so the two schemas may differ, and null equals empty and
/// 12.0 equals 12. Lists whose elements have an `id` match by it.
FieldDifferences compareValues(TypedValue a, TypedValue b);

/// For views whose hashes differ: where they are equal by value, as 0.0 and -0.0 are, it looks at
/// their spelling, since a hash sees that too.
FieldDifferences compareViews(TypedValue a, TypedValue b);

/// Equal for values that compareValues() finds equal, and all but never for others.
std::uint64_t fingerprintOf(TypedValue value, JsonDocument& scratch);

/// Whether two texts are the same, or are JSON with the same value.
bool equalAsJson(std::string_view a, std::string_view b);

/// Writes an array of {"path", "a", "b"}.
void writeDifferences(JsonWriter& out, const FieldDifferences& differences);

}  // namespace replay
