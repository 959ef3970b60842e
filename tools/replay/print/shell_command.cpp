#include "cli/print/shell_command.h"

#include <fmt/format.h>

#include "core/text.h"

namespace replay::cli {
namespace {

std::string shellWord(std::string_view word) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string_view::npos) {
    return std::string(word);
  }
  const bool needsEscapes = !isPrintable(word);
  std::string quoted = needsEscapes ? "$'" : "'";
  for (const char letter : word) {
    if (needsEscapes && harmless.find(letter) == std::string_view::npos) {
      quoted += fmt::format("\\{:03o}", static_cast<std::uint8_t>(letter));
    } else {
      quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    }
  }
  return quoted + "'";
}

}  // namespace

std::string shellCommand(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + shellWord(word);
  return command;
}

}  // namespace replay::cli
