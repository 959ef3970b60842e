#pragma once

#include "report/finding.h"

namespace replay::report {

/// Writes the members `leads`, `stack` and `log`. A file is named from the top of the checkout, or
/// else by its name alone.
void writeCode(JsonWriter& out, const Finding& finding);

}  // namespace replay::report
