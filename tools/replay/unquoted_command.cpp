#include "cli/unquoted_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "convert/formats.h"
#include "core/error_from.h"
#include "os/paths.h"
#include "os/shell.h"
#include "spectate/followed_replay.h"

namespace replay::cli {
namespace {

bool isOneWordCommand(std::string_view word) {
  return word.starts_with("exec:") && word.find(' ') == std::string_view::npos;
}

bool mayBeReplay(const std::string& word) {
  if (word == "-" || spectate::isServer(word) || formatOfPath(word) != nullptr) return true;
  return os::isRegularFile(word) ? !errorFrom([&] { formatOfFile(word, ""); }) : os::exists(word);
}

}  // namespace

std::optional<UnquotedCommand> UnquotedCommand::in(std::span<const std::string> words) {
  const auto namesFormat = [](const std::string& word) {
    return word.starts_with("--input-format");
  };
  for (std::size_t index = 0; index + 1 < words.size(); ++index) {
    const std::string& word = words[index];
    const std::string command = word.substr(word.starts_with("--") ? word.find('=') + 1 : 0);
    const std::string& next = words[index + 1];
    if (!isOneWordCommand(command) || next.starts_with("--") || mayBeReplay(next) ||
        (os::isRegularFile(next) && std::ranges::any_of(words, namesFormat))) {
      continue;
    }
    return UnquotedCommand{
        next, "if it belongs to the game's command, put all of that in quotes, as in " +
                  os::shellWord(fmt::format("{} {}", command, next))};
  }
  return std::nullopt;
}

}  // namespace replay::cli
