#include "cli/recording/saved_games.h"

#include <fmt/format.h>

#include "edit/saved_game.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

/// A slot's name comes from a command, so it must not be able to name another folder.
std::string fileNameFor(std::string_view slot) {
  std::string name;
  for (const unsigned char byte : slot) {
    const bool isPlain = std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte >= 0x80;
    name += isPlain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02x}", byte);
  }
  return (name.empty() ? "%" : name) + ".rply";
}

}  // namespace

void writeSavedGames(const std::string& folder, const Header& header, Tick tick,
                     const StepOutput& output) {
  for (const SavedGame& saved : output.savedGames) {
    os::createFolders(folder);
    Writer(os::joinPath(folder, fileNameFor(saved.slot)), savedGame(header, tick, saved.save),
           {.overwrite = true})
        .finish({});
  }
}

}  // namespace replay::cli
