#pragma once

// From JSON to the numbers and pointers that a description has. Each function throws Error
// (BadInput), with the value's place, if the value does not fit.

#include "core/json.h"
#include "fields/plan.h"

namespace replay::fields {

/// For a bool, an integer, a bit-field or a float: the bits to store.
std::int64_t bitsFrom(const Json& json, const Node& node);
replay_function functionFrom(const Json& json, const Node& node);
const void* tableElementFrom(const Json& json, const Node& node);

/// The highest value of an integer or a bit-field.
std::uint64_t highestOf(const Node& node);

}  // namespace replay::fields
