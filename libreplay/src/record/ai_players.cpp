#include "record/ai_players.h"

#include <algorithm>

namespace replay {

std::size_t AiLineup::countIn(std::span<const std::string> sources) {
  std::size_t found = 0;
  while (found < mostAis && std::ranges::count(sources, "ai" + std::to_string(found + 1)) > 0)
    ++found;
  return found;
}

std::vector<AiOptions> AiLineup::options(std::uint64_t seed) const {
  std::vector<AiOptions> all;
  all.reserve(count + seats.size());
  for (std::size_t index = 0; index < count + seats.size(); ++index) {
    all.push_back({index < count ? "ai" + std::to_string(index + 1) : seats[index - count],
                   styles.empty() ? "" : styles[index % styles.size()], seed + index});
  }
  return all;
}

AiPlayers::AiPlayers(Model& model, std::vector<AiOptions> seats)
    : seats_(std::move(seats)), normalise_(model.info().commandSchema) {
  for (const AiOptions& seat : seats_) {
    if (players_.emplace_back(model.createAi(seat))) sources_.push_back(seat.source);
  }
}

void AiPlayers::propose(Tick tick, const std::function<void(std::size_t, Bytes)>& take) {
  for (std::size_t seat = 0; seat < players_.size(); ++seat) {
    proposals_.clear();
    if (players_[seat]) players_[seat]->propose(tick, proposals_);
    for (const Buffer& payload : proposals_) take(seat, payload);
  }
}

void AiPlayers::beforeTick(NextTick& next) {
  propose(next.tick, [&](std::size_t seat, Bytes payload) {
    next.add(seats_[seat].source, payload);
    digest_.addCommand(next.tick, seats_[seat].source, normalise_(payload));
  });
}

}  // namespace replay
