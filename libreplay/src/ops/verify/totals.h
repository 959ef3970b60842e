#pragma once

#include <set>

#include "ops/verify/causes.h"

namespace replay {

/// The replays that fail in one way.
struct FailureGroup {
  struct Example {
    std::string file;
    std::optional<Tick> failingTick;
  };

  std::string name;
  std::size_t size = 0;
  std::size_t untraced = 0;  ///< Those that are here only because their first fields are alike.
  /// The lead and the first field of its first replay, where they are known. They repeat the answer
  /// after a long run.
  std::optional<Lead> lead;
  FieldDifferences fields;
  std::vector<Example> examples;  ///< The first few.
  std::string reproduce;          ///< The command for the replay that fails soonest.
  std::optional<Tick> soonest;
};

/// What the reports of a verification add up to.
struct VerifyTotals {
  /// Returns whether the report has a failure that no earlier one had, or that is in quarantine.
  bool add(const VerifyReport& report);

  std::size_t count = 0;
  std::map<Verdict, std::size_t> verdicts;  ///< This leaves out the failures that are excused.
  std::size_t excused = 0;
  std::size_t passingInQuarantine = 0;
  std::size_t worn = 0;  ///< The replays with more rejected commands than when they were recorded.
  bool brokeExpectation = false;
  std::vector<FailureGroup> groups;
  std::map<std::string, std::size_t> groupPositions;  ///< By their names.
  CauseTable causes;                ///< It leaves out the failures that are excused.
  std::set<std::string> versions;   ///< Those that recorded the replays.
  std::size_t ofOtherVersions = 0;  ///< The failing replays that another version recorded.
  std::map<std::string, std::size_t> fallbacks;  ///< By version: those with no build of their own.
  bool hasUnreproduced = false;  ///< Some replay records a crash that the game did not repeat.
  bool isAsRecorded = false;
  std::optional<Coverage> coverage;
  std::set<Divergence> divergences;
  bool lacksExactFields = false;  ///< Some divergence has only the fields of a later keyframe.
  bool lacksLeads = false;        ///< Some divergence was not compared with another build.
};

}  // namespace replay
