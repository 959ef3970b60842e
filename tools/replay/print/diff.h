#pragma once

#include "cli/context.h"
#include "replay/diff.h"

namespace replay::cli {

struct DiffToPrint {
  std::string fileA;
  std::string fileB;
  ReplayDiff diff;
  bool modelWouldHelp = false;  ///< None was given, and one could play both replays.
};

/// For people it shows at most `limit` differences of each sort.
void printDiff(Context& context, const DiffToPrint& result, std::size_t limit);

}  // namespace replay::cli
