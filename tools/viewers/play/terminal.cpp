// The part of Terminal that is the same on every system.

#include "play/terminal.h"

#include <algorithm>
#include <array>

#include "core/text.h"
#include "os/own_process.h"
#include "replay/error.h"

namespace replay::play {

void Terminal::require() {
  if (os::isTerminal(stdout)) return;
  throw Error(
      ErrorCode::Unsupported,
      "standard output is not a terminal; for scripts, use `record`, `inspect` or `report`");
}

bool Terminal::isKeyName(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"space", "enter", "tab", "escape", "backspace", "up", "down", "left", "right", "shift-up",
       "shift-down", "shift-left", "shift-right", "shift-tab", "home", "end", "page-up",
       "page-down", "delete"});
  const bool isControlKey =
      name.size() == 6 && name.starts_with("ctrl-") && name[5] >= 'a' && name[5] <= 'z';
  return std::ranges::count(names, name) > 0 || isControlKey ||
         (!name.empty() && name != " " && firstCharacter(name).length == name.size());
}

std::optional<std::string> Terminal::nameOfControl(char32_t code) {
  switch (code) {
    case ' ':
      return "space";
    case '\n':
    case '\r':
      return "enter";
    case '\t':
      return "tab";
    case 27:
      return "escape";
    case '\b':
    case 127:
      return "backspace";
    default:
      if (code < 1 || code > 26) return std::nullopt;
      return std::string("ctrl-") + static_cast<char>('a' + code - 1);
  }
}

bool Terminal::mayUseColour() { return os::environmentVariable("NO_COLOR").value_or("").empty(); }

}  // namespace replay::play
