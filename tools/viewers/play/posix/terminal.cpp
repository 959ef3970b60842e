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
  std::array<char, MB_LEN_MAX> bytes{};
  const int length = std::wctomb(bytes.data(), static_cast<wchar_t>(code));
  if (length <= 0) return std::nullopt;
  return std::string(bytes.data(), length);
}

bool startColours() {
  constexpr std::array<short, 7> colours = {-1,         COLOR_RED,     COLOR_GREEN, COLOR_YELLOW,
                                            COLOR_BLUE, COLOR_MAGENTA, COLOR_CYAN};
  if (!has_colors()) return false;
  start_color();
  use_default_colors();
  for (std::size_t pair = 1; pair < colours.size(); ++pair) {
    init_pair(static_cast<short>(pair), colours[pair], -1);
  }
  return true;
}

}  // namespace

struct Terminal::Screen {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> keyboard{nullptr, std::fclose};
  std::string earlierLocale = std::setlocale(LC_CTYPE, nullptr);
  SCREEN* curses = nullptr;
};

// Keys are read from /dev/tty if standard input is not a terminal, as it may be carrying the
// replay.
Terminal::Terminal() : screen_(std::make_shared<Screen>()) {
  screen_->keyboard.reset(::isatty(STDIN_FILENO) != 0 ? ::fdopen(::dup(STDIN_FILENO), "r")
                                                      : std::fopen("/dev/tty", "re"));
  std::setlocale(LC_CTYPE, "");
  if (screen_->keyboard) screen_->curses = newterm(nullptr, stdout, screen_->keyboard.get());
  if (screen_->curses == nullptr) {
    throw Error(ErrorCode::Unsupported, "the terminal cannot be used; check that TERM names it");
  }
  cbreak();
  noecho();
  keypad(stdscr, true);
  set_escdelay(50);
  curs_set(0);
  hasColour_ = mayUseColour() && startColours();
}

Terminal::~Terminal() {
  endwin();
  delscreen(screen_->curses);
  std::setlocale(LC_CTYPE, screen_->earlierLocale.c_str());
}

std::optional<std::string> Terminal::nextKey(std::chrono::milliseconds longest) {
  timeout(static_cast<int>(longest.count()));
  wint_t code = 0;
  const int result = get_wch(&code);
  if (result == ERR) return std::nullopt;
  if (result == KEY_CODE_YES) return nameIn(specialKeys, code);
  return code <= ' ' || code == 127 ? nameOfControl(code) : nameOfCharacter(code);
}

bool Terminal::isClosed() const {
  pollfd keyboard{::fileno(screen_->keyboard.get())};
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
