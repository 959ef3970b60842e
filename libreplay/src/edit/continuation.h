#pragma once

#include "edit/state_at.h"
#include "replay/timeline.h"

namespace replay {

/// Lets a game go on from a tick of an earlier replay, either in a recording that starts with a
/// copy of that replay or from a saved game. It borrows the replay, which must be able to seek, and
/// the model.
class Continuation {
 public:
  /// `next` is the first tick to play anew; by default, the one after the replay's last final tick.
  /// Throws Error: OutOfRange, or Diverged if the model does not reproduce the state before that
  /// tick.
  Continuation(RecordReader& earlier, Model& model, std::optional<Tick> next,
               PlaybackOptions options);

  [[nodiscard]] Tick nextTick() const { return next_; }
  /// False if the game goes on from where the earlier replay was cut off.
  [[nodiscard]] bool isWhole() const { return isWhole_; }

  /// The first of the earlier replay's ticks that were only predicted, if it has such.
  [[nodiscard]] std::optional<Tick> firstPredicted() const { return firstPredicted_; }

  /// Brings the model to the state before nextTick(), and returns the header for a recording that
  /// starts with a copy. Damage in what is to be copied is thrown here, before any file is
  /// replaced. A predicted tick cannot be copied: that is Error (OutOfRange).
  Header resume();
  /// After resume(): hands the earlier ticks to a recorder that has that header.
  void copyTo(Recorder& recorder);

  /// The header of a new replay that starts from the state before nextTick(). Nothing if the model
  /// cannot save.
  [[nodiscard]] std::optional<Header> asSavedGame() const;

 private:
  RecordReader& earlier_;
  Model& model_;
  PlaybackOptions options_;
  Tick next_;
  std::optional<Tick> firstPredicted_;
  bool isWhole_ = true;
  std::optional<Buffer> save_;
  std::optional<Timeline> timeline_;
};

}  // namespace replay
