#pragma once

// What a game with rollback did between the last plays of two ticks. See TickRecord::rollbacks.

#include <functional>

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
  /// Like decodePlay(), but it only counts the commands, and so allocates nothing.
  static Step skimPlay(Bytes entry, std::size_t& commands);
  /// Steps that are past the limits are all left out, and the entry then says so.
  [[nodiscard]] Buffer encode(Tick tick) const;
  /// The number of steps and commands together.
  [[nodiscard]] std::size_t items() const;
  /// Whether an entry of this size, and with this many steps and commands, is within the limits.
  static bool fits(std::size_t bytes, std::size_t items);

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

/// Sets or clears the mark that isPredicted() reads.
void markPredicted(std::optional<Buffer>& entry, bool isPredicted);

/// Tells a user that the ticks from `first` on are predicted.
std::string describePredicted(Tick first);

/// A command of a discarded play. Its payload is aligned.
struct DiscardedCommand {
  Tick tick;
  std::string source;
  Buffer payload;
};

/// Gives each discarded command of an entry to `keeps`, which may change it, and returns the entry
/// with those that were kept. Throws Error (Corrupt or Limit).
Buffer filterDiscarded(Bytes entry, Tick tick, const std::function<bool(DiscardedCommand&)>& keeps);
/// Gives each discarded command of a tick to `visit`. Throws Error (Corrupt or Limit).
void forEachDiscarded(const TickRecord& tick,
                      const std::function<void(const DiscardedCommand&)>& visit);

/// Sums up the rollbacks of some ticks.
struct RollbackCounts {
  /// Throws Error (Corrupt or Limit).
  void add(const TickRecord& tick);

  std::int64_t loads = 0;
  std::int64_t plays = 0;
  std::int64_t deepest = 0;            ///< The most ticks that one load has taken back.
  std::int64_t ticksLackingSteps = 0;  ///< See DiscardedPlays::lacksSteps.
};

}  // namespace replay
