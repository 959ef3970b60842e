#include "bench/colony_play.h"

#include "colony/colony.h"

namespace replay::bench {

ColonyPlay::ColonyPlay(std::int64_t leastCommands) {
  constexpr int playerCount = 8;
  const auto model = colony::factory().create();
  header = {.model = model->info(), .seed = 1};
  model->start(header.seed, "");
  std::vector<std::unique_ptr<Ai>> players;
  for (int seat = 1; seat <= playerCount; ++seat) {
    header.sources.push_back("ai" + std::to_string(seat));
    players.push_back(model->createAi({header.sources.back(), "restless", header.seed + seat}));
  }
  std::vector<Buffer> proposals;
  StepOutput output;
  while (commands < leastCommands) {
    TickBuffer& tick = storage_.emplace_back();
    tick.reset({std::ssize(storage_) - 1});
    for (SourceId source = 0; source < players.size(); ++source) {
      proposals.clear();
      players[source]->propose(tick.tick, proposals);
      for (const Buffer& payload : proposals) tick.addCommand(source, payload);
    }
    output.clear();
    model->step({tick.tick, tick.record().commands, header.sources}, output);
    commands += static_cast<std::int64_t>(tick.commandCount());
  }
  for (TickBuffer& tick : storage_) ticks.push_back(tick.record());
}

}  // namespace replay::bench
