#include "verify/coverage.h"

#include "core/commands.h"
#include "core/kind_finder.h"

namespace replay {

Coverage coverageOf(RecordReader& reader, const Schema& current) {
  Coverage coverage;
  if (current.encoding() == Schema::Encoding::Struct) {
    for (const std::string_view kind : kindsOf(current)) coverage.emplace(kind, KindUse());
  }
  KindFinder kindOf(reader.header().model.commandSchema);
  while (const TickRecord* record = reader.next()) {
    for (std::size_t position = 0; position < record->commands.size(); ++position) {
      const std::string_view kind = kindOf(record->commands[position].payload);
      auto use = coverage.find(kind);
      if (use == coverage.end()) use = coverage.emplace(kind, KindUse()).first;
      ++(rejectionOf(*record, position) != nullptr ? use->second.rejected : use->second.accepted);
    }
  }
  return coverage;
}

}  // namespace replay
