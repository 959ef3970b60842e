#pragma once

#include "cli/options/output.h"
#include "ops/minimize.h"

namespace replay::cli {

/// Writes the shrunk replay, and prints it with its failure. `reproduce` may be empty. `listOrigin`
/// lists the JSON members that say what was shrunk.
void saveMinimized(Context& context, const OutputOptions& output, const Reproduction& reproduction,
                   const std::string& reproduce, const std::function<void(Members&)>& listOrigin);

}  // namespace replay::cli
