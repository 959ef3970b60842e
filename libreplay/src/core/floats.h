#pragma once

#include "core/compare.h"

namespace replay {

/// Fills in `ulps` for the fields that are finite floats in `schema`. A JSON number is a float if
/// either side has a fraction or an exponent: of 32 bits if both sides can be, and otherwise of 64.
void measureFloats(FieldDifferences& fields, const Schema& schema);

/// How many differences are looked at to choose those that are listed.
constexpr std::size_t mostRankedFields = 200'000;

/// Measures the floats, and reorders them so that the largest differences come first. Other fields
/// keep their places. Then it cuts the list to its usual length.
void rankFloats(FieldDifferences& fields, const Schema& schema);

/// How two views differ, as it is shown to people: compareViews(), and then rankFloats().
FieldDifferences explainDifference(TypedValue a, TypedValue b);

}  // namespace replay
