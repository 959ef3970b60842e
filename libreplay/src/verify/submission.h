#pragma once

// All that a referee lets through from a stranger's replay to the game.

#include "container/hashes.h"
#include "core/normaliser.h"
#include "edit/filter_reader.h"
#include "replay/error.h"
#include "replay/referee.h"

namespace replay {

/// Is thrown for a replay that breaks the referee's rules. See Ruling::refused.
struct RefusedPart {
  std::string part;
  std::string cause;
  std::optional<Tick> tick;
};

/// Has the referee's header, and ticks that hold only the replay's commands, sources and default
/// hashes. It borrows its arguments. Each function throws RefusedPart, or the Error of a damaged
/// file.
class Submission final : public FilterReader {
 public:
  Submission(RecordReader& original, const ModelInfo& model, const RefereeOptions& options);

  [[nodiscard]] const TickRecord* next() override;
  [[nodiscard]] std::span<const std::string> sources() const override {
    return original_.sources().first(sourceCount_);
  }

  /// A game's rate may depend on its config, so it is known only after the start.
  void requireTickRate(TickRate rate) const;
  /// Whether a tick after `tick` is known to have a hash of its own state alone. It looks one tick
  /// ahead, so that a game which is hashed in every tick has to be hashed only in its last.
  [[nodiscard]] bool hasHashAfter(Tick tick) const { return lastOwnHash_ > tick; }

 private:
  void requireGame(const ModelInfo& model) const;
  void requireStart() const;
  void requireSources(std::span<const std::string> names, std::optional<Tick> tick) const;
  void requireTicks(std::int64_t count) const;

  const RefereeOptions& options_;
  Normaliser normalise_;
  TickBuffer tick_;
  std::optional<const TickRecord*> ahead_;  // Unset before the first tick, and null after the last.
  std::optional<Tick> lastOwnHash_;
  std::size_t sourceCount_ = original_.sources().size();
  std::int64_t commands_ = 0;
  std::uint64_t payloadBytes_ = 0;
};

/// Text from a stranger's file, cut so that it cannot flood a log.
std::string excerptOf(std::string_view text);

}  // namespace replay
