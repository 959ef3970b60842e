#pragma once

#include <deque>
#include <unordered_map>

#include "search/script.h"
#include "verify/result.h"

namespace replay {

enum class TrialMode {
  FromStart,
  /// Starts from the latest state that the candidate shares with an earlier one.
  FromKeyframes,
  /// Plays the candidate in stages, each from a keyframe of the last, to see if they can be
  /// trusted.
  InStages,
};

/// Plays one candidate after another, up to the first crash, broken invariant or difference between
/// two builds. It borrows all its arguments.
class Trial {
 public:
  /// `otherBuild` may be null. Only `tested` plays the script's rollbacks. If they are
  /// Mispredicted, broken invariants do not count.
  Trial(const Script& script, const ModelFactory& tested, Model* otherBuild, bool forceModel,
        Rollbacks rollbacks = Rollbacks::None)
      : script_(script),
        factory_(tested),
        otherBuild_(otherBuild),
        options_{.forceModel = forceModel,
                 .rollbacks = rollbacks == Rollbacks::None ? rollbacks : Rollbacks::AsPlayed},
        ignoresInvariants_(rollbacks == Rollbacks::Mispredicted) {}

  /// Throws Error if a model cannot play the script at all.
  CheckResult run(const Candidate& candidate, TrialMode mode);

 private:
  /// The states of both builds before the tick at `offset`.
  struct Start {
    std::int64_t offset = 0;
    std::optional<Buffer> tested;
    std::optional<Buffer> other;
  };

  [[nodiscard]] Start latestStart(std::span<const std::uint64_t> digests) const;
  CheckResult play(const Candidate& candidate, bool useKeyframes);
  CheckResult playFrom(const Start& start, const Candidate& candidate,
                       std::span<const std::uint64_t> digests);
  void keepKeyframe(std::uint64_t digest, std::int64_t offset);

  const Script& script_;
  const ModelFactory& factory_;
  std::unique_ptr<Model> tested_;
  Model* otherBuild_;
  PlaybackOptions options_;
  bool ignoresInvariants_;
  std::unordered_map<std::uint64_t, Start> keyframes_;  // By a digest of the commands before them.
  std::deque<std::pair<std::uint64_t, std::size_t>> oldestFirst_;  // Each digest, with its size.
  std::size_t keyframeBytes_ = 0;
  bool canLoad_ = true;
  bool hashesAsJson_ = false;
};

}  // namespace replay
