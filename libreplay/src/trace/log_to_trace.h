#pragma once

#include "trace/step_log.h"

namespace replay {

/// A field's place, and what it held when it was found.
struct FieldSnapshot {
  FieldPlace place;
  Buffer bytes;

  /// Reads the place.
  explicit FieldSnapshot(FieldPlace itsPlace);
};

struct LoggedNote {
  TracedValue value;
  Stack stack;  ///< It is used if the log does not have the note.
};

/// Gives a log's addresses their modules and fields, and its bytes their texts. `before` and
/// `after` are from either side of the step. Notes that the log lacks come last.
Trace toTrace(const StepLog& log, const ProcessMap& process, std::span<const FieldSnapshot> before,
              std::span<const FieldSnapshot> after, std::vector<LoggedNote> notes);

}  // namespace replay
