#pragma once

#include "container/history_spans.h"
#include "replay/edit.h"
#include "verify/compare_runs.h"
#include "verify/verifier.h"

namespace replay {

/// Gives an edited replay the evidence that the edit made stale. An edit never blesses: if the game
/// contradicts the original, the result has to show that too.
class EditEvidence {
 public:
  /// One who drops commands may mean to get rid of a crash. One who only removes names does not.
  EditEvidence(Build build, PlaybackOptions playback, Counted counted)
      : build_(std::move(build)), playback_(std::move(playback)), counted_(counted) {}

  /// Plays a replay that goes into the edit, the edited one first. It must be able to seek, and is
  /// left at its start. The first is borrowed.
  void addOriginal(RecordReader& original);
  /// Ok unless the game contradicts an original.
  [[nodiscard]] const CheckResult& difference() const { return difference_; }

  /// `edited` can seek, and has no outcomes from its first change on. The result has new ones
  /// there. If there is a difference, it has the recorded ones instead, for as long as the edit
  /// leaves the game's state as it was. The original is left at its end.
  std::unique_ptr<RecordReader> restore(RecordReader& edited);
  /// Throws Error (Diverged) if there is a difference, and `result` does not show one.
  void requireDifferenceIn(RecordReader& result) const;

 private:
  Build build_;
  PlaybackOptions playback_;
  Counted counted_;
  RecordReader* original_ = nullptr;
  HistorySpans history_;  // Of the originals, one after another.
  // Whether an original has history for only some ticks. If not, all of the result gets it.
  bool hasPartialHistory_ = false;
  Tick nextTick_;
  CheckResult difference_;
  std::string nameWithDifference_;
};

}  // namespace replay
