#pragma once

#include "core/kind_finder.h"
#include "replay/stream.h"

namespace replay {

/// Which commands are wanted. An empty list lets every source, or kind, through.
struct Selection {
  std::optional<Tick> from;
  std::optional<Tick> to;
  std::vector<std::string> sources;
  std::vector<std::string> kinds;

  [[nodiscard]] bool covers(Tick tick) const {
    return tick >= from.value_or(tick) && tick <= to.value_or(tick);
  }
};

/// Borrows the selection and the reader.
class CommandFilter {
 public:
  /// Throws Error (BadInput) for a kind that the replay's schema does not have.
  CommandFilter(const Selection& selection, const RecordReader& reader);

  /// By source and kind; `command` is of the record that was read last.
  [[nodiscard]] bool accepts(const Command& command);
  /// Once the reader is at its end: throws Error (BadInput) for a source that it never had.
  void checkSources() const;

 private:
  const Selection& selection_;
  const RecordReader& reader_;
  KindFinder kindOf_;
};

}  // namespace replay
