#pragma once

// What a comparison of two replays finds, beyond what the public ReplayDiff holds.

#include <array>

#include "container/rollbacks.h"
#include "replay/diff.h"

namespace replay {

/// The part of a replay that can be compared: its ticks, but for those that were only predicted.
struct ReplayExtent {
  ReplayExtent() = default;
  explicit ReplayExtent(const RecordReader& reader)
      : name(reader.name()), firstTick(reader.header().firstTick) {}

  /// Returns the reader's next tick that is not predicted, and counts it. Null at the end.
  const TickRecord* readNext(RecordReader& reader) {
    const TickRecord* record = reader.next();
    for (; record != nullptr && isPredicted(*record); record = reader.next()) {
      ++predictedTicks;
      predictedSources += record->joined.size();
    }
    if (record == nullptr) {
      isComplete = reader.ending().complete;
      return nullptr;
    }
    ++ticks;
    hasRollbacks = hasRollbacks || record->rollbacks.has_value();
    return record;
  }
  [[nodiscard]] Tick end() const { return firstTick + ticks; }
  /// The first of its ticks after `lastAgreeing`, if that is before `sharedEnd`.
  [[nodiscard]] std::optional<Tick> firstAfter(std::optional<Tick> lastAgreeing,
                                               Tick sharedEnd) const {
    const Tick first = lastAgreeing ? std::max(firstTick, *lastAgreeing + 1) : firstTick;
    return first < sharedEnd ? std::optional(first) : std::nullopt;
  }

  std::string name;
  Tick firstTick;
  std::int64_t ticks = 0;
  std::int64_t predictedTicks = 0;
  std::size_t predictedSources = 0;  ///< How many sources joined in the predicted ticks.
  bool hasRollbacks = false;
  bool isComplete = true;
};

/// Where the states came from whose fields are listed. It is Model if either side's did.
enum class FieldSource { None, History, Keyframe, Model };

/// Whether the game gives a side's states from its commands.
enum class Reproduced { Unknown, No, Yes, OnlyAsPlayed };

struct PairDiff : ReplayDiff {
  std::int64_t ticksCompared = 0;
  std::optional<Tick> firstInputTick;  ///< Where the commands or the tick lengths first differ.
  FieldSource fieldsFrom = FieldSource::None;
  std::array<ReplayExtent, 2> extents;
  std::array<Reproduced, 2> reproduced{};  ///< The answers hold only up to firstStateTick.
  /// The states differ wherever they could be compared, and a file lacks the start of the match. So
  /// `cause` is only what the files show: the true one may lie before them.
  bool mayBeEarlier = false;
  /// Nothing differs, but their hashes stop early, so no state was compared from this tick on.
  std::optional<Tick> uncheckedFrom;

  /// Whether they are equal, and that was checked to their ends.
  [[nodiscard]] bool agree() const { return equal() && !comparedNothing() && !uncheckedFrom; }
  /// Whether they share ticks, and differ at most in where they begin and end.
  [[nodiscard]] bool agreeWhereBothRun() const;
  /// Whether they would be equal, but every tick that they have is predicted.
  [[nodiscard]] bool comparedNothing() const {
    return equal() && ticksCompared == 0 &&
           extents[0].predictedTicks + extents[1].predictedTicks > 0;
  }
};

enum class MetadataRule { Compare, Ignore };

/// diff(), with all that it finds.
PairDiff diffPair(RecordReader& a, RecordReader& b, MetadataRule metadata = MetadataRule::Compare);

}  // namespace replay
