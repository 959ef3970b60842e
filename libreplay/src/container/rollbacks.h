#pragma once

// What a game with rollback did between the last plays of two ticks. See TickRecord::rollbacks.

#include "container/scratch_bytes.h"
#include "replay/records.h"

namespace replay {

/// A tick's entry, decoded. It borrows the entry.
struct DiscardedPlays {
  struct NamedCommand {
    std::string_view source;
    Bytes payload;  ///< It is not aligned.
  };
  /// The game plays `tick`. In a load, it loads the state that it last had just before `tick`.
  struct Step {
    bool isLoad = false;
    Tick tick;
    std::optional<std::uint32_t> microseconds;
    std::vector<NamedCommand> commands;
  };

  /// Throws Error (Corrupt or Limit).
  static DiscardedPlays decode(Bytes entry, Tick tick);
  /// Of an entry that holds one play and nothing else.
  static Step decodePlay(Bytes entry, Tick tick);
  [[nodiscard]] Buffer encode(Tick tick) const;

  /// They begin just before the entry's tick, never go back beyond that, and end there again.
  std::vector<Step> steps;
  bool isPredicted = false;  ///< The tick's own commands were never confirmed.
  bool lacksSteps = false;   ///< Some were left out, since they were past the limit.
};

/// An entry is a run of steps, each of which begins with one of these. So entries can be joined.
enum class RollbackCode : std::uint8_t { Play, Load, Predicted, Omitted };

void appendPlay(ScratchBytes& entry, const TickRecord& tick, std::span<const std::string> sources);
void appendLoad(ScratchBytes& entry, std::int64_t ticksBack);

/// Whether the tick's commands were never confirmed. Only a replay's last ticks are like that.
inline bool isPredicted(const TickRecord& tick) {
  return tick.rollbacks && !tick.rollbacks->empty() &&
         RollbackCode{tick.rollbacks->front()} == RollbackCode::Predicted;
}

}  // namespace replay
