#pragma once

// The one interface through which every format, ours included, is read and written.

#include <optional>
#include <span>
#include <string>

#include "replay/records.h"

namespace replay {

/// Reads a replay tick by tick, in bounded memory. Use from one thread at a time. Functions throw
/// Error for input that is damaged or unreadable. Input that is only cut off just ends early.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  /// The name that error messages use for the input.
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual const Header& header() const = 0;
  /// Returns the next tick, even if it is empty, or null at the end. The record is valid until the
  /// next call of next() or seek().
  [[nodiscard]] virtual const TickRecord* next() = 0;
  /// The names of the sources that have joined up to the last record returned, indexed by SourceId.
  [[nodiscard]] virtual std::span<const std::string> sources() const = 0;
  /// Valid once next() has returned null.
  [[nodiscard]] virtual const Ending& ending() const = 0;

  /// The number of ticks, if it can be found without consuming the input.
  [[nodiscard]] virtual std::optional<std::int64_t> tickCount() { return std::nullopt; }

  /// Whether the two functions below work. They do for a .rply file, but not through a pipe.
  [[nodiscard]] virtual bool canSeek() const { return false; }
  /// Makes next() return `tick`, which may be one past the last. Throws Error (OutOfRange).
  virtual void seek(Tick tick);
  /// The latest tick with a keyframe that can be resumed from, up to and including `tick`.
  [[nodiscard]] virtual std::optional<Tick> keyframeAtOrBefore(Tick /*tick*/) {
    return std::nullopt;
  }
};

/// Writes a replay tick by tick. The header is given when the writer is created. A writer that is
/// destroyed before finish() leaves no file.
class RecordWriter {
 public:
  virtual ~RecordWriter() = default;

  /// Tick numbers must increase; skipped ticks are written as empty. Throws Error (BadInput) for an
  /// invalid record, after which the writer cannot be used.
  virtual void write(const TickRecord& record) = 0;
  /// Ends the replay at the last tick written.
  virtual void finish(const Ending& ending) = 0;
};

/// Writes all the ticks that `reader` has left, and finishes `writer`.
void copy(RecordReader& reader, RecordWriter& writer);

}  // namespace replay
