#pragma once

#include "cli/context.h"
#include "convert/w3g/players.h"
#include "edit/summary.h"

namespace replay::cli {

/// A Summary, with what only a game's own format can tell.
struct FullSummary : Summary {
  /// Reads `reader` to its end.
  FullSummary(RecordReader& reader, const Selection& selection);

  std::vector<w3g::Player> players;
};

/// What `inspect` says of a replay, which `reader` has read to its end.
void printSummary(Context& context, const std::string& file, const RecordReader& reader,
                  const FullSummary& summary);

/// What a subcommand says of the replay that it wrote: one line, or as `inspect` for --json.
void printWritten(Context& context, const std::string& file, RecordReader& written);

}  // namespace replay::cli
