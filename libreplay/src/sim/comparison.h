#pragma once

// Compares what a model does with what a replay recorded. Every check finds its first divergence
// here: to compare two runs, one of them is first turned into a replay (see Rerun).

#include "replay/diff.h"
#include "sim/hash_checker.h"

namespace replay {

class Comparison {
 public:
  /// Compares the rejections, the game's markers and the hashes of the tick that `simulation` has
  /// just played. Does nothing once they have diverged.
  void check(const TickRecord& record, Simulation& simulation) {
    if (hasDiverged()) return;
    if (!record.rejections.empty() || !record.markers.empty() ||
        !simulation.output().rejections.empty()) {
      checkOutput(record, simulation.output());
      if (hasDiverged()) return;
    }
    if (newRejection_ || !hashes_.agreesAtOnce(record, simulation))
      return checkHashes(record, simulation);
    ++agreement_.hashesChecked;
    agreement_.lastAgreeingTick = record.tick;
  }
  /// For a tick whose keyframe `simulation` has just loaded.
  void checkLoaded(const TickRecord& record, Simulation& simulation);

  [[nodiscard]] const Agreement& agreement() const { return agreement_; }
  [[nodiscard]] bool hasDiverged() const { return agreement_.firstDivergentTick.has_value(); }
  [[nodiscard]] const HashChecker& hashes() const { return hashes_; }

  /// The first tick with a hash that covers other ticks than those played since the hash before.
  std::optional<Tick> firstHashOutOfReach;

 private:
  void checkOutput(const TickRecord& record, const StepOutput& output);
  void checkHashes(const TickRecord& record, Simulation& simulation);
  void diverge(Tick tick, Failure failure);

  Agreement agreement_;
  HashChecker hashes_;
  // A rejection that the recording does not have. It counts as a
  // divergence only once a hash follows, because a script, or the last tick before a crash, has no
  // outcomes at all.
  std::optional<std::pair<Tick, Failure>> newRejection_;
};

/// Says how the game's markers fail to include the recorded ones, in their order. None if they do.
Failure lostMarker(std::span<const std::string> recorded, std::span<const std::string> now);

/// How the model's state differs from a recorded view, whose schema is `schema`. Fields that the
/// game has gained are no difference. Returns nothing if the two cannot be compared, as when the
/// model cannot show its state. `spare` is memory for that state, which a caller keeps.
std::optional<FieldDifferences> compareWithView(Bytes view, const Schema& schema, Model& model,
                                                Buffer& spare);
/// The same, for a state that the model has given already.
std::optional<FieldDifferences> compareWithState(Bytes view, const Schema& schema,
                                                 const Model& model, Bytes state);
std::optional<FieldDifferences> compareWithKeyframe(const Keyframe& keyframe, const Schema& schema,
                                                    Model& model, Buffer& spare);

}  // namespace replay
