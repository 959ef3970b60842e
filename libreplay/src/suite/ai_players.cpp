#include "suite/ai_players.h"

namespace replay {

AiPlayers::AiPlayers(Model& model, const Header& header, AiLineup lineup)
    : lineup_(std::move(lineup)), normalise_(header.model.commandSchema) {
  for (std::size_t number = 1; number <= lineup_.count; ++number) {
    sources_.push_back("ai" + std::to_string(number));
  }
  sources_.insert(sources_.end(), lineup_.seats.begin(), lineup_.seats.end());
  const std::vector<std::string>& styles = lineup_.styles;
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    const std::string style = styles.empty() ? "" : styles[index % styles.size()];
    auto player = model.createAi({sources_[index], style, header.seed + index});
    if (player == nullptr) break;
    players_.push_back(std::move(player));
  }
  sources_.resize(players_.size());
}

void AiPlayers::propose(Recorder& recorder) {
  const Tick tick = recorder.nextTick();
  for (std::size_t index = 0; index < players_.size(); ++index) {
    proposals_.clear();
    players_[index]->propose(tick, proposals_);
    if (proposals_.empty()) continue;
    const SourceId source = recorder.source(sources_[index]);
    for (const Buffer& payload : proposals_) {
      recorder.add(source, payload);
      digest_.addCommand(tick, sources_[index], normalise_(payload));
    }
  }
}

}  // namespace replay
