#pragma once

#include "cli/arguments.h"
#include "cli/recording/feed.h"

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
  /// Throws Error (BadInput) if AIs were asked for and the model has none.
  AiFeed(Model& model, std::uint64_t seed, const AiChoice& choice, std::size_t defaultCount);

  [[nodiscard]] const std::vector<std::string>& sources() const { return sources_; }
  void beforeTick(Recorder& recorder, std::optional<std::uint32_t>& microseconds) override;

 private:
  std::vector<std::string> sources_;
  std::vector<std::unique_ptr<Ai>> players_;
  std::vector<Buffer> proposals_;
};

}  // namespace replay::cli
