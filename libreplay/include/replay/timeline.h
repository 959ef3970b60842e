#pragma once

#include <memory>

#include "replay/playback.h"
#include "replay/recorder.h"

namespace replay {

struct TimelineOptions {
  PlaybackOptions playback;
  /// For the keyframes that it takes on its way, which make going back cheap. Those near the
  /// current tick stay densest.
  std::size_t keyframeBytes = std::size_t{64} << 20;
};

/// A game that can go back and take another course. It borrows the model, and the reader if there
/// is one, and changes no file. Use from one thread at a time. Functions throw as Playback's do.
class Timeline {
 public:
  /// At the start of a replay, which must be able to seek.
  Timeline(RecordReader& replay, Model& model, const TimelineOptions& options = {});
  /// At the start of a new game, with no ticks yet.
  Timeline(const Header& header, Model& model, const TimelineOptions& options = {});
  Timeline(Timeline&&) noexcept;
  Timeline& operator=(Timeline&&) noexcept;
  ~Timeline();

  /// The tick whose state the model has; at the start, the one before the first.
  [[nodiscard]] Tick tick() const;
  [[nodiscard]] Tick lastTick() const;

  /// Plays the next tick, and returns its record, which lasts until the next call; null at the end.
  const TickRecord* step();
  void seek(Tick target);
  /// Goes back, but no further than the start. rewind(1) is a step back.
  void rewind(std::int64_t ticks);

  /// Drops every tick after the current one, with their sources, markers and keyframes.
  void branch();
  /// Copies a command into the tick that advance() plays next. Throws Error (BadInput) if it does
  /// not fit the schema.
  void add(std::string_view source, Bytes payload);
  /// Branches, and plays a new tick with the commands added. The record lasts until the next call.
  const TickRecord& advance();

  /// Names by SourceId, up to the current tick.
  [[nodiscard]] std::span<const std::string> sources() const;
  [[nodiscard]] const Agreement& agreement() const;

  /// Hands every tick up to the current one to a new recorder with the same header, which can then
  /// finish or go on with the same model.
  void copyTo(Recorder& recorder);

  /// How much of the budget is in use.
  [[nodiscard]] std::size_t keyframeBytes() const;

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace replay
