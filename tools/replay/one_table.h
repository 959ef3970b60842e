#pragma once

#include "cli/options/input.h"
#include "cli/options/output.h"

namespace replay::cli {

/// Whether `output` is a CSV file, which alone can hold many replays.
bool isTable(const OutputOptions& output);

/// Converts `files` into one CSV file, with a column that says which each row is from. A replay
/// that cannot be read is reported, and has no rows.
Exit convertToOneTable(Context& context, const std::vector<InputFile>& files,
                       const InputOptions& input, const OutputOptions& output);

}  // namespace replay::cli
