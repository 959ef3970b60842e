#pragma once

// A shell splits `--model exec:python3 game.py` into a command with no arguments, and a stray word.

#include <optional>
#include <span>
#include <string>

namespace replay::cli {

struct UnquotedCommand {
  /// Finds a command of one word in `words` that is followed by something other than a long option
  /// or a replay.
  static std::optional<UnquotedCommand> in(std::span<const std::string> words);

  std::string strayWord;
  std::string advice;
};

}  // namespace replay::cli
