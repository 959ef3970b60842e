#pragma once

#include "cli/context.h"
#include "edit/diff.h"

namespace replay::cli {

struct DiffSide {
  const std::string& file;
  const Header& header;
};

/// For people it shows at most `limit` differences of each sort.
void printDiff(Context& context, DiffSide a, DiffSide b, const ReplayDiff& diff, std::size_t limit);

}  // namespace replay::cli
