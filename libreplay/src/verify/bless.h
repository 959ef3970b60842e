#pragma once

// Accepts a change of the game: a replay keeps its commands and gets the new outcomes.

#include <functional>

#include "verify/compare_runs.h"

namespace replay {

/// How the new outcomes differ from the recorded ones.
struct Changes {
  std::int64_t ticks = 0;
  bool hadHashes = false;
  bool header = false;            ///< The config, the state's schema or the game's identity.
  std::optional<Tick> firstTick;  ///< The first with any change.
  std::optional<Tick> firstDivergentTick;  ///< As verify() would find it in hashes and rejections.
  std::int64_t hashes = 0;
  std::int64_t keyframes = 0;
  std::int64_t markers = 0;  ///< Ticks whose markers by the model differ.
  std::int64_t nowRejected = 0;
  std::int64_t nowAccepted = 0;
  std::int64_t reworded = 0;  ///< Rejections with another reason.
  std::optional<ShownCommand> firstNowRejected;
  /// At the first keyframe that differs. `a` is the recording's.
  FieldDifferences fields;
  std::optional<Tick> fieldsTick;
  std::int64_t history = 0;  ///< Ticks whose history was added or differs.
  std::int64_t channelHashes =
      0;  ///< Ticks in which a hash of a named channel was added or differs.

  [[nodiscard]] bool any() const { return header || firstTick; }
};

struct BlessOptions {
  bool acceptRejections = false;  ///< Commands that were accepted may now be rejected.
  bool acceptDivergence = true;   ///< Otherwise every recorded hash has to be reproduced.
  bool alwaysWrite = false;       ///< Even if nothing changed.
  bool waitsForClock = true;      ///< See SyncOptions.
  bool addsHistory = false;       ///< A replay that has history keeps it in any case.
};

struct Blessing {
  Changes changes;
  /// Ok unless the replay was left alone for this reason. Its `complete` and `uncheckedChannels`
  /// describe the replay in either case.
  CheckResult refusal;
  bool written = false;
  std::int64_t droppedBlocks = 0;  ///< Blocks of a newer version, which cannot be copied.
};

struct BlessHooks {
  /// Stores the renewed replay. Without it, bless() is a dry run.
  std::function<void(RecordReader& renewed)> write;
  /// Called at the first divergence from the recording, since the game may crash afterwards.
  std::function<void(const Blessing& soFar)> onDivergence;
};

/// Renews hashes, keyframes, rejections and the model's markers. A replay with no hashes gets them
/// as a new recording would. Nothing is written if nothing changed, if the model fails, or if it
/// does not repeat its new outcomes. `reader` must be able to seek. Throws Error.
Blessing bless(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
               const BlessOptions& options, const BlessHooks& hooks);

}  // namespace replay
