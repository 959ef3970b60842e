#pragma once

#include "container/tick_buffer.h"
#include "replay/records.h"

namespace replay::bench {

/// The commands of a real game, held in memory: eight restless AIs playing the colony.
struct ColonyPlay {
  explicit ColonyPlay(std::int64_t leastCommands);

  Header header;
  std::vector<TickRecord> ticks;
  std::int64_t commands = 0;

 private:
  std::vector<TickBuffer> storage_;
};

}  // namespace replay::bench
