#pragma once

#include "cli/options/checking.h"
#include "cli/pages/page_file.h"

namespace replay::cli {

/// Verifies many replays, and writes a table of their causes. The page of each cause goes into a
/// folder beside it. `input` is what the user named first.
Exit writeCauseReport(Context& context, CheckOptions check, const std::vector<std::string>& paths,
                      const std::string& input, const PageFile& output);

}  // namespace replay::cli
