#pragma once

// A changed constant or table runs no code. It matters where a line that uses its name runs.

#include "blame/source_match.h"

namespace replay {

struct Definition {
  SourcePlace place;  ///< The changed line.
  std::string name;
  bool isLocal = false;  ///< Only the lines that closely follow it can use it.

  [[nodiscard]] bool isUsedAt(const SourcePlace& line, const SourceMatch& sources) const;
};

/// The changed lines that give a name a value, or lie in a table that has a name.
std::vector<Definition> changedDefinitions(const SourceMatch& sources);

}  // namespace replay
