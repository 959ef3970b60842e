#pragma once

#include <array>
#include <set>

#include "container/history_spans.h"
#include "container/record_kinds.h"
#include "container/rollbacks.h"
#include "core/commands.h"
#include "replay/model.h"
#include "replay/stream.h"
#include "replay/verify.h"

namespace replay {

/// Counts the evidence that a replay holds, so that a check which has not compared all of it cannot
/// end as Ok. It also fills in the replay's length, and the commands around a failure. It borrows
/// both arguments.
class Evidence {
 public:
  Evidence(const RecordReader& reader, CheckResult& result) : reader_(reader), result_(result) {}

  /// Call this for every tick, in order. The last few commands up to the result's failing tick are
  /// kept.
  void add(const TickRecord& record, std::span<const std::string> sources) {
    ++result_.ticks;
    records_.add(record);
    history_.add(record);
    if (record.rollbacks) addRollbacks(record);
    if (!record.commands.empty()) addCommands(record, sources);
    for (const Hash& hash : record.hashes) {
      if (!hash.channel.empty() && !hash.byModel && !channels_.contains(hash.channel))
        channels_.emplace(hash.channel);
    }
  }
  /// The game's state was compared with the keyframe, or with the history, of `tick`.
  void keyframeCompared(Tick tick) {
    ++result_.keyframesChecked;
    lastComparedState_ = tick;
  }
  void historyCompared(Tick tick) {
    ++comparedHistoryTicks_;
    lastComparedState_ = tick;
  }
  /// Call this once the reader is at its end. It also turns Ok into Unchecked or Incomplete.
  void finish();

  /// Set this to the reason if the hashes prove less than their agreeing suggests.
  std::optional<std::string> flawOfHashes;
  /// Set this to the reason if the rollbacks that were asked for were not all repeated.
  std::optional<std::string> flawOfRollbacks;

 private:
  void addCommands(const TickRecord& record, std::span<const std::string> sources);
  void addRollbacks(const TickRecord& record);
  void noteLackOfHistory(Tick tick);
  /// What was not compared, with the remedy. Nothing if all was.
  [[nodiscard]] std::optional<std::string> unchecked() const;

  const RecordReader& reader_;
  CheckResult& result_;
  std::array<KeptCommand, 8> recent_;  // A ring of the last commands up to the failure.
  std::size_t recentCount_ = 0;
  std::vector<ShownCommand> following_;
  std::set<std::string, std::less<>> channels_;
  RecordCounts records_;
  HistorySpans history_;
  std::int64_t comparedHistoryTicks_ = 0;
  std::optional<Tick> lastComparedState_;
  std::optional<Tick> firstPredicted_;
};

/// The note for a failure at a tick whose commands were never confirmed.
Message noteOnPredicted(Tick tick);

/// Turns Ok into Incomplete if the replay is cut off.
void settleVerdict(CheckResult& result);

/// Completes a failure that ended its process, by reading the replay again. The hashes before the
/// failing tick are taken to have agreed. Throws Error if the replay is damaged.
CheckResult withEvidence(CheckResult failure, RecordReader& reader);

}  // namespace replay
