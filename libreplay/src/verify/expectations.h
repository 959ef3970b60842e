#pragma once

// What a team has said must happen in a replay, whatever its hashes are.

#include <map>

#include "verify/rejected_share.h"
#include "verify/result.h"

namespace replay {

struct Expectation {
  enum class Kind { State, Marker, RejectedShare };

  Kind kind = Kind::State;
  std::string place;   ///< Where it was written, such as `replay.toml: line 7`.
  std::string text;    ///< The condition on the state, or the marker's name.
  std::string moment;  ///< A tick or a game time. If it is empty, the last tick.
  double mostRejected = 0;

  /// Such as `wool == 100 at 2:00`.
  [[nodiscard]] std::string describe() const;
};

struct BrokenExpectation {
  std::string place;
  std::string expected;
  std::string actual;
  Tick tick;

  [[nodiscard]] std::string describe() const;
};

/// How one run of a replay met its expectations, and how many of its commands were rejected.
struct RunSummary {
  std::int64_t expectationsMet = 0;
  std::vector<BrokenExpectation> broken;  ///< In the order of their ticks.
  /// Why an expectation could not be tested, such as an unknown field. None if all could.
  std::optional<Problem> problem;
  RejectedShare rejectedNow;  ///< Both are of the ticks that were played.
  RejectedShare rejectedWhenRecorded;
};

/// Follows one run, and tests each expectation at its tick.
class ExpectationWatcher final : public StepWatcher {
 public:
  /// If there are expectations, `reader` must be able to seek, and is left at its start.
  ExpectationWatcher(std::span<const Expectation> expectations, RecordReader& reader);

  [[nodiscard]] Tick nextPause() const override;
  void afterStep(Simulation& simulation) override;
  /// Call this once `reader` is at its end. What the run did not reach is neither met nor broken.
  RunSummary finish(const RecordReader& reader);

 private:
  struct Pending {
    Expectation expectation;
    Tick tick;
  };

  void testState(const Pending& pending, Model& model);
  void testMarker(const Pending& pending, Tick end);
  void settle(const Pending& pending, const std::string& actual);
  void refuse(const Expectation& expectation, const Message& problem);

  std::vector<Pending> states_;  // The next one is last.
  std::vector<Pending> others_;
  std::map<std::string, Tick> firstMarkers_;
  Tick first_;
  Tick last_ = never;
  Tick played_;
  RunSummary summary_;
  std::vector<bool> isAboutEnd_;  // For each of summary_.broken.
};

/// Makes `result` Failed if an expectation broke before anything else went wrong, and Incompatible
/// if one could not be tested.
void judgeExpectations(CheckResult& result, const RunSummary& summary);

}  // namespace replay
