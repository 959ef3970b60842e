#include "cli/options/model.h"

#include "cli/interrupt.h"
#include "record/new_game.h"

namespace replay::cli {

void ModelOptions::declareGame(Arguments& arguments) {
  arguments.text("--model", "MODEL", name,
                 "The game: a built-in name, a plug-in's path, exec:COMMAND, node:FILE, "
                 "chromium:FILE, firefox:FILE or libretro:CORE");
  arguments.text("--content", "FILE", content,
                 "A libretro core's ROM, or what another game finds in REPLAY_CONTENT");
  arguments.add("--timeout", "SECONDS",
                "How long the game may take over one tick; 0 for no limit (default: 60)",
                [this](const std::string& given) {
                  timeout = parseSeconds(given);
                  isTimeoutGiven = true;
                });
  arguments.add("--start-timeout", "SECONDS",
                "How long the game may take to start (default: 60, or --timeout if that is more)",
                [this](const std::string& given) { startTimeout = parseSeconds(given); });
}

void ModelOptions::declare(Arguments& arguments) {
  declareGame(arguments);
  arguments.flag("--force-model", playback.forceModel,
                 "Run it even on a replay of another model or content");
}

void ModelOptions::declareConfig(Arguments& arguments) {
  arguments.add("--config", "FILE", "Use this config in place of the replay's",
                [this](const std::string& path) { playback.config = readConfig(path); });
}

ModelFinder ModelOptions::finder(const Context& context) const {
  ModelFinder finder(context.builtInModels, *this, playback.forceModel);
  finder.shouldStop = Interrupt::wasAsked;
  return finder;
}

ModelFinder ModelOptions::finderForNewGame(const Context& context) const {
  if (!content.empty() && !runsInOwnProcess(name) && !isPluginPath(name)) {
    throw Error(ErrorCode::BadInput,
                "a built-in game takes no --content; add --model, as in --model libretro:CORE");
  }
  return finder(context);
}

}  // namespace replay::cli
