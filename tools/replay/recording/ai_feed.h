#pragma once

#include "cli/arguments.h"
#include "cli/recording/feed.h"
#include "suite/ai_players.h"

namespace replay::cli {

struct AiChoice {
  std::optional<std::size_t> count;
  std::vector<std::string> styles;
  std::vector<std::string> seats;

  void declare(Arguments& arguments);
};

/// The model's own AIs: `ai1`, `ai2` and so on, then those that take a player's seat.
class AiFeed final : public Feed {
 public:
  /// Throws Error (BadInput) if AIs were asked for and the model has none, or for a style that
  /// is left over.
  AiFeed(Model& model, const Header& header, const AiChoice& choice, std::size_t defaultCount);

  [[nodiscard]] const std::vector<std::string>& sources() const { return players_.sources(); }
  void beforeTick(Recorder& recorder, std::optional<std::uint32_t>& /*microseconds*/) override {
    players_.propose(recorder);
  }
  void afterLastTick(Recorder& recorder) override;

  /// Set this if nothing else plays, from the game's start. The replay then gets a recipe.
  std::optional<RecorderOptions> playsAloneWith;

 private:
  AiPlayers players_;
};

}  // namespace replay::cli
