#pragma once

// The one interface through which every format, ours included, is read and written.

#include <optional>
#include <span>
#include <string>

#include "replay/records.h"

namespace replay {

/// Gives a replay tick by tick, in bounded memory. Use from one thread at a time. Functions throw
/// Error for input that is damaged or unreadable; input that is only cut off ends early instead.
class RecordReader {
 public:
  virtual ~RecordReader() = default;

  /// What messages call the input.
  [[nodiscard]] virtual const std::string& name() const = 0;
  [[nodiscard]] virtual const Header& header() const = 0;
  /// Every tick in turn, empty ones too, then null. The record lasts until next() or seek().
  [[nodiscard]] virtual const TickRecord* next() = 0;
  /// Names by SourceId: those that have joined up to the record last returned.
  [[nodiscard]] virtual std::span<const std::string> sources() const = 0;
  /// Valid once next() has returned null.
  [[nodiscard]] virtual const Ending& ending() const = 0;

  /// How many ticks there are, where that can be told without consuming them.
  [[nodiscard]] virtual std::optional<std::int64_t> tickCount() { return std::nullopt; }

  /// Whether the two functions below work. They do for a .rply file, but not through a pipe.
  [[nodiscard]] virtual bool canSeek() const { return false; }
  /// Makes next() return `tick`, which may be one past the last. Throws Error (OutOfRange).
  virtual void seek(Tick tick);
  /// The latest tick with a keyframe, up to and including `tick`.
  [[nodiscard]] virtual std::optional<Tick> keyframeAtOrBefore(Tick /*tick*/) {
    return std::nullopt;
  }
};

/// Takes a replay tick by tick, after the header that it was made with. One destroyed before
/// finish() leaves no file.
class RecordWriter {
 public:
  virtual ~RecordWriter() = default;

  /// Ticks must rise; those skipped are empty. Throws Error (BadInput) for a record that does not
  /// fit, after which the writer cannot be used.
  virtual void write(const TickRecord& record) = 0;
  /// Ends the replay at the last tick written.
  virtual void finish(const Ending& ending) = 0;
};

/// Writes all the ticks that `reader` has left, and finishes `writer`.
void copy(RecordReader& reader, RecordWriter& writer);

}  // namespace replay
