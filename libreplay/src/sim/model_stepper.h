#pragma once

#include "sim/crash_notes.h"
#include "sim/load_check.h"
#include "sim/open_tick.h"

namespace replay {

/// Steps a model for a Recorder, and takes from it the hashes, keyframes and views that are due.
class ModelStepper {
 public:
  /// What it borrows from the Recorder.
  struct Parts {
    const RecorderOptions& options;
    const std::string& name;
    RecorderOutput& output;
    TickWriter& writer;
    OpenTick& tick;
    CrashNotes& crashes;
  };

  ModelStepper(const Header& header, Parts parts);

  void prepare(Model& model);
  /// Call this before a tick that step() is to play begins.
  void beforeStep();
  /// Call this when any tick has begun.
  void beginTick() {
    hasChannelHashes_ = isStepped_ = false;
    stepOutput_.clear();
  }
  const StepOutput& step(Model& model, const StepInput& input);
  /// Stores whichever of the hashes, a keyframe and the history are due. Returns the error that
  /// cost the tick its keyframe or its history.
  std::optional<Error> takeState(Model& model, bool isLast);
  /// `next` has been played before, and is to be played again.
  void rewind(Tick next);

  /// Whether step() played the most recent tick, and not a loop of the game's own.
  [[nodiscard]] bool isStepped() const { return isStepped_; }
  /// Whether an exception has left step() in the most recent tick.
  [[nodiscard]] bool isCutShort() const { return isCutShort_; }
  [[nodiscard]] GameHash gameHash(std::uint64_t hash) const {
    return {hash, stepOutput_.hashDigest};
  }

 private:
  void withholdStates(const Message& cause);
  void takeNotes();
  std::optional<Error> takeDueState(Model& model, bool isLast);
  void takeHashes(Model& model);
  std::optional<Error> takeView(Model& model, std::optional<Bytes> view, ViewSource source);
  std::optional<Error> takeKeyframe(Model& model);
  void checkLoad(Model& model, std::span<const std::string> sources);

  const RecorderOptions& options_;
  const std::string& name_;
  RecorderOutput& output_;
  TickWriter& writer_;
  OpenTick& tick_;
  CrashNotes& crashes_;

  StepOutput stepOutput_;
  bool isStepped_ = false;
  bool isCutShort_ = false;
  bool hasChannelHashes_ = false;  // Whether those in stepOutput_ have been added.
  Buffer spareView_;
  // A model that has only save() brings new memory each time. Its spare would be freed in the
  // game's thread, which takes longer than a copy.
  bool fillsSpare_ = true;
  Tick statesWithheldAt_{INT64_MIN};
  Tick statesResumeAt_{INT64_MIN};
  std::optional<LoadCheck> loadCheck_;
};

}  // namespace replay
