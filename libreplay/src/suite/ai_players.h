#pragma once

#include "container/digest.h"
#include "core/normaliser.h"
#include "replay/recorder.h"

namespace replay {

/// Which AIs play a game.
struct AiLineup {
  std::size_t count = 0;            ///< They are called `ai1`, `ai2` and so on.
  std::vector<std::string> styles;  ///< Given out in turn.
  std::vector<std::string> seats;   ///< Players whose commands an AI makes.
};

/// The model's own AIs. It borrows the model.
class AiPlayers {
 public:
  /// If the model has no AI, there are no players.
  AiPlayers(Model& model, const Header& header, AiLineup lineup);

  [[nodiscard]] const AiLineup& lineup() const { return lineup_; }
  [[nodiscard]] const std::vector<std::string>& sources() const { return sources_; }
  /// Adds their commands for the recorder's next tick.
  void propose(Recorder& recorder);
  /// Of all that they have proposed, as a replay stores it.
  [[nodiscard]] std::uint64_t digest() const { return digest_.value(); }

 private:
  AiLineup lineup_;
  std::vector<std::string> sources_;
  std::vector<std::unique_ptr<Ai>> players_;
  std::vector<Buffer> proposals_;
  Normaliser normalise_;
  Digest digest_;
};

}  // namespace replay
