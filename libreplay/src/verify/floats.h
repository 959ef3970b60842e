#pragma once

#include "core/compare.h"

namespace replay {

/// Fills in `ulps` for the fields that are finite floats in `schema`. A JSON number is a float if
/// either side has a fraction or an exponent: of 32 bits if both sides can be, and otherwise of 64.
void measureFloats(FieldDifferences& fields, const Schema& schema);

}  // namespace replay
