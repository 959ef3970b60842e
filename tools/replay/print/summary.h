#pragma once

#include "cli/context.h"
#include "ops/inspect.h"

namespace replay::cli {

void printSummary(Context& context, const std::string& file, const InspectResult& summary);

/// What a subcommand says of the replay that it wrote: one line, or as `inspect` for --json.
void printWritten(Context& context, const std::string& file, const InspectResult& written);

}  // namespace replay::cli
