#pragma once

#include <array>
#include <set>

#include "core/commands.h"
#include "replay/model.h"
#include "replay/stream.h"
#include "replay/verify.h"

namespace replay {

/// Fills in the parts of a result that come from reading the replay: its length, the commands
/// around a failure, and what was there but could not be compared. It borrows both arguments.
class Evidence {
 public:
  Evidence(const RecordReader& reader, CheckResult& result) : reader_(reader), result_(result) {}

  /// Call this for every tick, in order. The last few commands up to the result's failing tick are
  /// kept.
  void add(const TickRecord& record, std::span<const std::string> sources) {
    ++result_.ticks;
    if (!record.commands.empty()) addCommands(record, sources);
    for (const Hash& hash : record.hashes) {
      if (!hash.channel.empty() && !channels_.contains(hash.channel))
        channels_.emplace(hash.channel);
    }
  }
  /// Counts differences that do not change the game, and so do not fail a replay.
  void compareOutput(const TickRecord& record, const StepOutput& output);
  /// Call this once the reader is at its end. It also turns Ok into Unchecked or Incomplete.
  void finish();

 private:
  void addCommands(const TickRecord& record, std::span<const std::string> sources);

  const RecordReader& reader_;
  CheckResult& result_;
  std::array<KeptCommand, 8> recent_;  // A ring of the last commands up to the failure.
  std::size_t recentCount_ = 0;
  std::vector<ShownCommand> following_;
  std::set<std::string, std::less<>> channels_;
  std::optional<Tick> firstOtherMarker_;
  std::optional<Tick> firstOtherReason_;
};

/// Turns Ok into Unchecked if no hash was compared, or into Incomplete if the replay is cut off.
void settleVerdict(CheckResult& result);

/// Completes a failure that ended its process, by reading the replay again. The hashes before the
/// failing tick are taken to have agreed. Throws Error if the replay is damaged.
CheckResult withEvidence(CheckResult failure, RecordReader& reader);

}  // namespace replay
