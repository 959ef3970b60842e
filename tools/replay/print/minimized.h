#pragma once

#include "check/minimize.h"
#include "cli/options/output.h"

namespace replay::cli {

/// Writes the shrunk replay, and prints it with its failure. `out` is an open JSON object, which
/// is ended. `reproduce` may be empty.
void saveMinimized(Context& context, const OutputOptions& output, Minimized& result,
                   const std::string& reproduce, JsonWriter& out);

}  // namespace replay::cli
