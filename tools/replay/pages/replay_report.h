#pragma once

#include "cli/options/checking.h"
#include "cli/options/compared.h"
#include "cli/pages/page_file.h"

namespace replay::cli {

/// Verifies one replay, or compares two or the files of a match, and writes the page about that.
Exit writeReplayReport(Context& context, const CheckOptions& check, ComparedFiles files,
                       const PageFile& output);

}  // namespace replay::cli
