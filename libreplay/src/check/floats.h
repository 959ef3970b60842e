#pragma once

#include "core/compare.h"

namespace replay {

/// Fills in `ulps` for the fields that are finite floats in `schema`. A JSON number counts as a
/// 64-bit float if either side has a fraction or an exponent.
void measureFloats(FieldDifferences& fields, const Schema& schema);

}  // namespace replay
