#pragma once

// One seeded game of `explore`.

#include "check/batch.h"
#include "check/script.h"
#include "check/stepper.h"
#include "check/subject.h"

namespace replay {

struct GamePlan {
  ModelFactory model;
  PlaybackOptions playback;   ///< Its config is that of new games too.
  std::int64_t ticks = 1000;  ///< Of a new game; a mutated replay keeps its length.
  std::vector<std::string> sources = {"p1", "p2"};
  std::vector<std::function<std::unique_ptr<RecordReader>()>> corpus;
};

struct PlayedGame {
  Script script;
  Finding finding;  ///< A broken invariant, at the script's last tick.
};

/// By `seed` it plays a mutated replay of the corpus, or a new game with random commands and
/// perhaps the model's AIs. The commands of `stopAt` end the script and are not played, which is
/// how to get the script of a game that crashes.
PlayedGame playRandomGame(const GamePlan& plan, std::uint64_t seed, Pulse& pulse,
                          Tick stopAt = never);

}  // namespace replay
