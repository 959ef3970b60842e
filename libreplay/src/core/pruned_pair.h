#pragma once

#include "core/compare.h"
#include "core/json_writer.h"

namespace replay {

/// Writes two states of one schema as JSON, in the style Comparable, but with a placeholder for
/// each part that they store alike. Comparing the texts finds what comparing the states in full
/// does. Returns false, and writes nothing, if all of the two is stored alike. Throws Error.
bool writePrunedPair(TypedValue a, TypedValue b, JsonWriter& left, JsonWriter& right);

}  // namespace replay
