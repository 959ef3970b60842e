#pragma once

#include <array>
#include <future>
#include <map>

#include "blame/source_match.h"
#include "sim/engine.h"
#include "verify/compare_runs.h"

namespace replay {

/// One build and one replay. Each use plays it from its start, in a new process.
struct ReplayedBuild {
  std::function<std::unique_ptr<RecordReader>()> open;
  PlaybackOptions playback;
  ModelFactory build;

  [[nodiscard]] Snapshot snapshotAt(Tick tick) const {
    return Snapshot::at(tick, *open(), *build.create(), playback);
  }
};

/// Two builds, which play at the same time if they can.
class BuildPair {
 public:
  BuildPair(ReplayedBuild before, ReplayedBuild now) : builds{std::move(before), std::move(now)} {}

  /// As compareBuilds() gives it, but with fewer runs if the builds plainly differ.
  CheckResult firstDifference();
  [[nodiscard]] CheckResult differenceAt(Tick tick);
  /// The first tick, from `from` on, after which the field differs.
  [[nodiscard]] std::optional<Tick> firstDifferenceIn(const std::string& field, Tick from) const;

  /// Gives `work(side)` for each side.
  auto onBoth(const auto& work) const {
    auto before =
        std::async(canRunTogether_ ? std::launch::async : std::launch::deferred, work, Before);
    auto now = work(Now);
    return std::array{before.get(), std::move(now)};
  }

  std::array<ReplayedBuild, 2> builds;  ///< By side.
  /// What each side hashed at the ticks that differenceAt() has looked at.
  std::map<Tick, std::array<GameHash, 2>> hashes;
  std::array<Engine, 2> engines;  ///< By side. differenceAt() finds them out.

  [[nodiscard]] bool enginesDiffer() const {
    return !engines[Before].name.empty() && !engines[Now].name.empty() &&
           engines[Before].name != engines[Now].name;
  }

 private:
  bool canRunTogether_ = true;
};

}  // namespace replay
