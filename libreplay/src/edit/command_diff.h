#pragma once

#include "core/commands.h"
#include "core/compare.h"
#include "core/kind_finder.h"
#include "replay/stream.h"

namespace replay {

/// Aligns the commands of one tick of two replays, by source name and by value.
class CommandDiffer {
 public:
  /// Borrows both, for their schemas and sources.
  CommandDiffer(const RecordReader& a, const RecordReader& b);

  /// Returns whether there were any differences.
  bool compare(const TickRecord& a, const TickRecord& b, CommandDifferences& into);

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
    [[nodiscard]] std::optional<ShownCommand> show(std::optional<std::size_t> position) const;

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
  void pairUp(Range a, Range b, CommandDifferences& into);
  void report(std::optional<std::size_t> a, std::optional<std::size_t> b, CommandDifferences& into);

  Side a_;
  Side b_;
  bool sameSchema_;
  JsonDocument scratch_;
};

}  // namespace replay
