#pragma once

#include "cli/context.h"
#include "edit/command_filter.h"
#include "jobs/in_order.h"

namespace replay::cli {

enum class MatchOutput { Commands, Count, FileName };

struct MatchStyle {
  MatchOutput output = MatchOutput::Commands;
  std::string file;
  bool namesFile = false;  ///< On each command's line.
};

struct Search {
  ExpressionCheck expression;
  bool stoppedEarly = false;  ///< Then the reader's ending is not known.
};

/// Prints the commands that `selection` chooses. It prints only through `handOver`.
Search printMatches(Context& context, RecordReader& reader, const Selection& selection,
                    const MatchStyle& style, const HandOver& handOver);

}  // namespace replay::cli
