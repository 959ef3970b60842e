#pragma once

#include "cli/options/output.h"
#include "jobs/searches.h"

namespace replay::cli {

/// Writes the shrunk replay, and prints it with its failure. `out` is an open JSON object, which
/// is ended. `reproduce` may be empty.
void saveMinimized(Context& context, const OutputOptions& output, const Reproduction& reproduction,
                   const std::string& reproduce, JsonWriter& out);

}  // namespace replay::cli
