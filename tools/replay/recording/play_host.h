#pragma once

#include "cli/recording/ai_feed.h"
#include "cli/recording/saved_games.h"
#include "play/session.h"

namespace replay::cli {

struct PlayChoice {
  std::string output;
  bool overwrites = false;
  std::string player = "p1";
  std::optional<std::size_t> ais;
  std::string savesFolder;
};

/// Gives a session of `play` its files and its AIs. It borrows the model and the choice.
class PlayHost final : public play::Host {
 public:
  PlayHost(Model& model, const PlayChoice& choice, std::uint64_t seed)
      : model_(model), choice_(choice), seed_(seed), saves_(choice.savesFolder, false, {}) {}

  /// Their names. Throws Error (BadInput) if some are needed and the model has none.
  [[nodiscard]] std::vector<std::string> aisOfNewGame(bool isDemo) const;
  [[nodiscard]] const std::vector<std::string>& recordings() const { return recordings_; }
  [[nodiscard]] const SavedGames& saves() const { return saves_; }

  std::pair<std::string, Recorder> record(const Header& header,
                                          const std::string& original) override;
  void seatAis(std::span<const std::string> sources, bool hasPlayer, Tick next) override;
  void beforeTick(Recorder& recorder) override;
  void afterTick(const Header& header, Tick tick, const StepOutput& output) override;

 private:
  [[nodiscard]] bool hasAi() const { return model_.createAi({"ai1"}) != nullptr; }
  /// Whether the two would play one seat, as `ai1` and `p1` do.
  [[nodiscard]] bool yieldsToPlayer(std::string_view ai) const;

  Model& model_;
  const PlayChoice& choice_;
  std::uint64_t seed_;
  SavedGames saves_;
  std::optional<AiFeed> ais_;
  std::vector<std::string> recordings_;
};

}  // namespace replay::cli
