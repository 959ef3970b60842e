#pragma once

// Which AIs play beside a person. An AI gives up the seat that has the person's number, so `ai1`
// does not play beside `p1`. `person` is that person's source, or nothing if AIs play alone.

#include "record/ai_players.h"

namespace replay {

/// The names of a new game's AIs. By default there is one beside a person, and two without. Throws
/// Error (BadInput) if some are needed and the model has none.
std::vector<std::string> aisOfNewGame(Model& model, std::optional<std::size_t> count,
                                      const std::optional<std::string>& person);

/// The AIs that go on with a game in which `sources` have played.
AiLineup aisAmong(std::span<const std::string> sources, const std::optional<std::string>& person);

}  // namespace replay
