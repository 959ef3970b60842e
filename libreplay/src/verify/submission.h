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

/// Has the referee's header, and ticks that hold only the replay's commands and sources. It borrows
/// its arguments. Each function throws RefusedPart, or the Error of a damaged file.
class Submission final : public FilterReader {
 public:
  Submission(RecordReader& original, const ModelInfo& model, const RefereeOptions& options);

  [[nodiscard]] const TickRecord* next() override;

  /// A game's rate may depend on its config, so it is known only after the start.
  void requireTickRate(TickRate rate) const;
  /// Whether the last tick that was read has a hash, and that is not the one that `hash` gives.
  bool claimsOtherHash(const std::function<GameHash()>& hash);

 private:
  void requireGame(const ModelInfo& model) const;
  void requireStart() const;
  void requireSources(std::span<const std::string> names, std::optional<Tick> tick) const;
  void requireTicks(std::int64_t count) const;

  const RefereeOptions& options_;
  Normaliser normalise_;
  TickBuffer tick_;
  TickBuffer claim_;
  std::int64_t commands_ = 0;
};

/// A file that the system cannot read is Unchecked, since that is no fault of the player's.
inline Verdict verdictOfUnreadable(const Error& error) {
  return error.code() == ErrorCode::Io ? Verdict::Unchecked : Verdict::Corrupt;
}

/// Text from a stranger's file, cut so that it cannot flood a log.
std::string excerptOf(std::string_view text);

}  // namespace replay
