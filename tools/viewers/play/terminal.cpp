// The only file that includes curses, whose macros take many common names.

#include "play/terminal.h"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "core/text.h"
#include "replay/error.h"

#define NCURSES_NOMACROS
#define NCURSES_WIDECHAR 1
#include <curses.h>

namespace replay::play {
namespace {

using NamedKey = std::pair<wint_t, std::string_view>;

constexpr auto namedCharacters = std::to_array<NamedKey>({{' ', "space"},
                                                          {'\n', "enter"},
                                                          {'\r', "enter"},
                                                          {'\t', "tab"},
                                                          {27, "escape"},
                                                          {'\b', "backspace"},
                                                          {127, "backspace"}});
constexpr auto specialKeys = std::to_array<NamedKey>({{KEY_UP, "up"},
                                                      {KEY_DOWN, "down"},
                                                      {KEY_LEFT, "left"},
                                                      {KEY_RIGHT, "right"},
                                                      {KEY_SR, "shift-up"},
                                                      {KEY_SF, "shift-down"},
                                                      {KEY_SLEFT, "shift-left"},
                                                      {KEY_SRIGHT, "shift-right"},
                                                      {KEY_BTAB, "shift-tab"},
                                                      {KEY_HOME, "home"},
                                                      {KEY_END, "end"},
                                                      {KEY_PPAGE, "page-up"},
                                                      {KEY_NPAGE, "page-down"},
                                                      {KEY_DC, "delete"},
                                                      {KEY_ENTER, "enter"},
                                                      {KEY_BACKSPACE, "backspace"}});

std::optional<std::string> nameIn(std::span<const NamedKey> keys, wint_t code) {
  const auto found = std::ranges::find(keys, code, &NamedKey::first);
  return found != keys.end() ? std::optional<std::string>(found->second) : std::nullopt;
}

std::optional<std::string> nameOfCharacter(wint_t code) {
  if (auto name = nameIn(namedCharacters, code)) return name;
  if (code >= 1 && code <= 26) return std::string("ctrl-") + static_cast<char>('a' + code - 1);
  std::array<char, MB_LEN_MAX> bytes{};
  const int length = std::wctomb(bytes.data(), static_cast<wchar_t>(code));
  if (code < ' ' || length <= 0) return std::nullopt;
  return std::string(bytes.data(), length);
}

bool startColours() {
  constexpr std::array<short, 7> colours = {-1,         COLOR_RED,     COLOR_GREEN, COLOR_YELLOW,
                                            COLOR_BLUE, COLOR_MAGENTA, COLOR_CYAN};
  const char* noColour = std::getenv("NO_COLOR");
  if ((noColour != nullptr && *noColour != '\0') || !has_colors()) return false;
  start_color();
  use_default_colors();
  for (std::size_t pair = 1; pair < colours.size(); ++pair) {
    init_pair(static_cast<short>(pair), colours[pair], -1);
  }
  return true;
}

}  // namespace

void Terminal::require() {
  if (::isatty(STDOUT_FILENO) != 0) return;
  throw Error(
      ErrorCode::Unsupported,
      "standard output is not a terminal; for scripts, use `record`, `inspect` or `report`");
}

bool Terminal::isKeyName(std::string_view name) {
  const auto isNamed = [&](const NamedKey& key) { return key.second == name; };
  const bool isControlKey =
      name.size() == 6 && name.starts_with("ctrl-") && name[5] >= 'a' && name[5] <= 'z';
  return std::ranges::any_of(namedCharacters, isNamed) ||
         std::ranges::any_of(specialKeys, isNamed) || isControlKey ||
         (!name.empty() && name != " " && firstCharacter(name).length == name.size());
}

// Keys are read from /dev/tty if standard input is not a terminal, as it may be carrying the
// replay.
Terminal::Terminal()
    : keyboard_(::isatty(STDIN_FILENO) != 0 ? ::fdopen(::dup(STDIN_FILENO), "r")
                                            : std::fopen("/dev/tty", "re"),
                std::fclose),
      earlierLocale_(std::setlocale(LC_CTYPE, nullptr)) {
  std::setlocale(LC_CTYPE, "");
  if (keyboard_ != nullptr) screen_ = newterm(nullptr, stdout, keyboard_.get());
  if (screen_ == nullptr) {
    throw Error(ErrorCode::Unsupported, "the terminal cannot be used; check that TERM names it");
  }
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(50);
  curs_set(0);
  hasColour_ = startColours();
}

Terminal::~Terminal() {
  endwin();
  delscreen(screen_);
  std::setlocale(LC_CTYPE, earlierLocale_.c_str());
}

std::optional<std::string> Terminal::nextKey(std::chrono::milliseconds longest) {
  timeout(static_cast<int>(longest.count()));
  wint_t code = 0;
  const int result = get_wch(&code);
  if (result == ERR) return std::nullopt;
  return result == KEY_CODE_YES ? nameIn(specialKeys, code) : nameOfCharacter(code);
}

bool Terminal::isClosed() const {
  pollfd keyboard{::fileno(keyboard_.get())};
  return ::poll(&keyboard, 1, 0) > 0;
}

Area Terminal::beginFrame() {
  erase();
  return {0, 0, COLS, LINES};
}

int Terminal::put(int x, int y, std::string_view text, Style style) {
  attr_set((style.bold ? A_BOLD : 0) | (style.dim ? A_DIM : 0) | (style.reverse ? A_REVERSE : 0),
           static_cast<short>(hasColour_ ? style.colour : Colour::Plain), nullptr);
  const std::string escaped = printable(text);
  for (std::string_view rest = escaped; !rest.empty();) {
    const Character character = firstCharacter(rest);
    rest.remove_prefix(character.length);
    const int width = ::wcwidth(static_cast<wchar_t>(character.codePoint));
    const wchar_t shown = width < 0 ? L'?' : static_cast<wchar_t>(character.codePoint);
    if (x + std::abs(width) > COLS) break;
    mvaddnwstr(y, x, &shown, 1);
    x += std::abs(width);
  }
  return x;
}

void Terminal::showFrame() { refresh(); }

}  // namespace replay::play
