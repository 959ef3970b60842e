#pragma once

#include "core/commands.h"
#include "core/fingerprint.h"
#include "core/kind_finder.h"
#include "replay/stream.h"

namespace replay {

/// Two commands of one tick that differ, or one that has no partner, by their positions.
struct TickDifference {
  std::optional<std::size_t> a;
  std::optional<std::size_t> b;
};

/// Aligns the commands of one tick of two replays, by source name and by value.
class CommandDiffer {
 public:
  /// Borrows both, for their schemas and sources.
  CommandDiffer(const RecordReader& a, const RecordReader& b);

  /// The result lasts until the next call.
  std::span<const TickDifference> compare(const TickRecord& a, const TickRecord& b);

 private:
  struct Side {
    explicit Side(const RecordReader& replay)
        : reader(replay), schema(replay.header().model.commandSchema), kindOf(schema) {}

    [[nodiscard]] const std::string& sourceAt(std::size_t position) const {
      return reader.sources()[record->commands[position].source];
    }
    [[nodiscard]] TypedValue valueAt(std::size_t position) const {
      return {schema, record->commands[position].payload};
    }

    const RecordReader& reader;
    const Schema& schema;
    KindFinder kindOf;
    const TickRecord* record = nullptr;
  };
  struct Range {
    std::size_t begin;
    std::size_t end;
  };

  [[nodiscard]] bool haveSameBytes() const;
  void pairUp(Range a, Range b);

  Side a_;
  Side b_;
  bool sameSchema_;
  Fingerprinter fingerprintOf_;
  std::vector<TickDifference> differences_;
};

}  // namespace replay
