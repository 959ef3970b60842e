#pragma once

#include "cli/context.h"
#include "edit/summary.h"

namespace replay::cli {

/// What `inspect` says of a replay, which `reader` has read to its end.
void printSummary(Context& context, const std::string& file, const RecordReader& reader,
                  const Summary& summary);

/// What a subcommand says of the replay that it wrote: one line, or as `inspect` for --json.
void printWritten(Context& context, const std::string& file, RecordReader& written);

}  // namespace replay::cli
