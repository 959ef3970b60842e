#pragma once

// One replay's result from a verification. Its JSON can be read back, and merged with others.

#include "blame/lead.h"
#include "core/members.h"
#include "replay/crash.h"
#include "sim/engine.h"
#include "verify/coverage.h"
#include "verify/expectations.h"
#include "verify/versions.h"

namespace replay {

/// What a second build does with a replay that fails on its own.
struct Fix {
  enum class Outcome { Fixed, StillFails, FailsOtherwise, CannotTell };

  Outcome outcome = Outcome::CannotTell;
  Message why;
  std::optional<std::string> version;  ///< The second build's.
};

/// "fixed", "still-fails", "fails-otherwise" or "cannot-tell".
std::string_view nameOf(Fix::Outcome outcome);

struct VerifyReport {
  /// Where a replay stands among others, so that a merge can tell if some are missing.
  struct Place {
    std::size_t position = 0;
    std::size_t total = 0;
  };

  std::string file;
  CheckResult result;
  /// The keyframe that the failing run started from, if it did not start from the start.
  std::optional<Tick> fromKeyframe;
  std::string reproduce;  ///< A shell command that fails in the same way. May be empty.
  std::string shrink;     ///< A shell command that shrinks the replay. May be empty.
  std::string debug;      ///< One that starts a debugger before the failure. May be empty.
  std::string blame;      ///< One that looks for leads. May be empty.
  /// The places in the source that may explain a divergence, best first, if it was traced.
  std::vector<Lead> leads;
  bool wasTraced = false;
  bool usesBaseline = false;  ///< The suite's baseline reproduces the recording up to the failure.
  /// If it was not traced: a replay that was, and whose first fields are like its own.
  std::string resembles;
  std::string group;  ///< The group of another replay, if it has joined that. See groupOf().
  std::optional<Coverage> kinds;
  std::optional<Place> place;       ///< A shard's replay has its place in the whole corpus.
  std::optional<Place> placeInRun;  ///< Any other has its place in its run, unless it is alone.
  std::optional<RunSummary> summary;
  double seconds = 0;
  /// The reason is empty unless the replay is in quarantine, and passes or has the excused verdict.
  std::string quarantineReason;
  Versions versions;
  Engines engines;  ///< They are given only for a divergence from the recording.
  /// If each replay was to be played on the build that recorded it: whether this one was.
  std::optional<bool> isAsRecorded;
  std::optional<Crash> recordedCrash;  ///< What the replay says has ended its recording.
  /// Whether the game failed at the tick of that crash. Unset if it was not played.
  std::optional<bool> isReproduced;
  std::string symptom;  ///< See symptomOf().
  std::optional<Fix> fix;
  /// The fields of the final state that were asked for, as JSON by their paths.
  std::optional<std::map<std::string, std::string>> values;

  /// Whether it fails in quarantine. That does not excuse a replay that could not be checked.
  [[nodiscard]] bool isExcused() const {
    return !quarantineReason.empty() && isFailure(result.verdict);
  }
  /// Whether it is in quarantine, and so does not fail the build.
  [[nodiscard]] bool isQuarantined() const {
    return isExcused() || (!quarantineReason.empty() && result.isOk());
  }
  /// Whether it may diverge only because another kind of JavaScript engine recorded it.
  [[nodiscard]] bool isOfOtherEngine() const {
    return familyOfEngine(engines.recorded) != familyOfEngine(engines.model) && !usesBaseline &&
           result.divergence != Divergence::Nondeterministic;
  }
  /// Whether the verdict comes from an expectation, and not from the game.
  [[nodiscard]] bool failsByExpectation() const {
    return result.failure.kind == Failure::Kind::Expectation;
  }
  /// The best lead, if it is a known place at which two builds part. One bug may show in a field
  /// that has many writers, so a mere writer names no group. Nor does a guess.
  [[nodiscard]] const Lead* leadOfGroup() const;
};

/// What a replay says of itself, with no game: its version, its length and what ended it. The
/// verdict is Ok or Incomplete.
VerifyReport unplayedReport(const std::string& file, const Header& header, std::int64_t ticks,
                            const Ending& ending);
/// The same from a reader at its start, which is left at its end. Throws Error.
VerifyReport unplayedReport(const std::string& file, RecordReader& reader);

/// What failures are grouped by. That is the lead, as in `diverged: unit.cpp:41 in Unit::hit`, or
/// else signatureOf().
std::string groupOf(const VerifyReport& report);

void listMembers(Members& members, VerifyReport& report);
/// Throws Error (BadInput).
VerifyReport readReport(const Json& json);

}  // namespace replay
