#pragma once

#include "container/digest.h"
#include "core/normaliser.h"
#include "record/loop.h"

namespace replay {

/// Which AIs play a game.
struct AiLineup {
  static constexpr std::size_t mostAis = 1000;

  std::size_t count = 0;            ///< That many are called `ai1`, `ai2` and so on.
  std::vector<std::string> styles;  ///< The AIs take these in turn.
  std::vector<std::string> seats;   ///< Further AIs play under these names.

  /// How many of `ai1`, `ai2` and so on are among `sources`.
  static std::size_t countIn(std::span<const std::string> sources);
  /// The options of each AI, with seeds that count up from `seed`.
  [[nodiscard]] std::vector<AiOptions> options(std::uint64_t seed) const;
};

/// The model's own AIs. It borrows the model.
class AiPlayers final : public Feed {
 public:
  /// A seat stays empty if the model has no AI for it.
  AiPlayers(Model& model, std::vector<AiOptions> seats);

  /// The names of the seats that are not empty.
  [[nodiscard]] const std::vector<std::string>& sources() const { return sources_; }
  /// Gives `take` each command that the AIs want in `tick`, with the index of its seat.
  void propose(Tick tick, const std::function<void(std::size_t seat, Bytes payload)>& take);
  void beforeTick(NextTick& next) override;
  /// A checksum of the commands that they have added to a recording, as the replay stores them.
  [[nodiscard]] std::uint64_t digest() const { return digest_.value(); }

 private:
  std::vector<AiOptions> seats_;
  std::vector<std::unique_ptr<Ai>> players_;  // By seat. An empty seat has null.
  std::vector<std::string> sources_;
  std::vector<Buffer> proposals_;
  Normaliser normalise_;
  Digest digest_;
};

}  // namespace replay
