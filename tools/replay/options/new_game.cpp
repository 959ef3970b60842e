#include "cli/options/new_game.h"

#include "replay/error.h"

namespace replay::cli {

void declareNewGame(Arguments& arguments, NewGame& game) {
  arguments.number("--seed", game.seed, 0, UINT64_MAX, "The game's seed (default: 0)");
  arguments.text("--config", "FILE", game.configPath, "Overrides of the game's rules");
  arguments.number("--workers", game.workers, 0, INT32_MAX, "The size of the colony");
  const auto addNote = [&game](const std::string& given) {
    const std::size_t equals = given.find('=');
    if (equals == std::string::npos) {
      throw Error(ErrorCode::BadInput, "\"" + given + "\" has no =; write KEY=VALUE");
    }
    game.metadata[given.substr(0, equals)] = given.substr(equals + 1);
  };
  arguments.add("--meta", "KEY=VALUE", "A note for the header; may be repeated", addNote).repeats =
      true;
}

}  // namespace replay::cli
