#pragma once

#include <deque>
#include <unordered_map>

#include "check/batch.h"
#include "check/script.h"
#include "check/stepper.h"

namespace replay {

/// What candidates are tried on.
struct TrialModels {
  ModelFactory model;
  /// Another build, of which an instance can live beside the model's.
  std::optional<ModelFactory> against;
  bool forceModel = false;
};

/// Plays one candidate after another in a worker, to its first broken invariant or difference
/// between the builds. A crash is the worker's. Borrows its arguments.
class Trial {
 public:
  Trial(const Script& script, const TrialModels& models, Pulse& pulse)
      : script_(script), models_(models), pulse_(pulse) {}

  /// With `useKeyframes` it starts from the latest state that it shares with an earlier candidate.
  Finding run(const Candidate& candidate, bool useKeyframes);

 private:
  /// One for each model.
  using Saves = std::vector<Buffer>;
  struct Start {
    std::int64_t offset = 0;
    Saves saves;
  };
  struct Side;

  Finding play(const Candidate& candidate, bool useKeyframes);
  std::vector<std::unique_ptr<Side>> begin(const Candidate& candidate, const Start& start);
  Finding explain(const Candidate& candidate, const Start& start, Tick tick);
  void remember(std::uint64_t past);

  const Script& script_;
  const TrialModels& models_;
  Pulse& pulse_;
  std::vector<std::unique_ptr<Model>> instances_;       // The model's, then the other build's.
  std::unordered_map<std::uint64_t, Saves> keyframes_;  // By a digest of all that led to them.
  std::deque<std::uint64_t> oldestFirst_;
  std::size_t keyframeBytes_ = 0;
  bool canLoad_ = true;
};

}  // namespace replay
