#include "play/terminal.h"

#include <array>

#include "core/text.h"
#include "os/windows/system.h"

namespace replay::play {
namespace {

constexpr auto specialKeys =
    std::to_array<std::pair<WORD, std::string_view>>({{VK_UP, "up"},
                                                      {VK_DOWN, "down"},
                                                      {VK_LEFT, "left"},
                                                      {VK_RIGHT, "right"},
                                                      {VK_TAB, "tab"},
                                                      {VK_HOME, "home"},
                                                      {VK_END, "end"},
                                                      {VK_PRIOR, "page-up"},
                                                      {VK_NEXT, "page-down"},
                                                      {VK_DELETE, "delete"}});

WORD attributesOf(Style style, bool hasColour) {
  constexpr WORD red = FOREGROUND_RED;
  constexpr WORD green = FOREGROUND_GREEN;
  constexpr WORD blue = FOREGROUND_BLUE;
  constexpr std::array<WORD, 7> colours = {
      red | green | blue, red, green, red | green, blue, red | blue, green | blue};
  const Colour colour = hasColour ? style.colour : Colour::Plain;
  WORD ink = colours.at(static_cast<std::size_t>(colour));
  if (style.bold) ink |= FOREGROUND_INTENSITY;
  if (style.dim && colour == Colour::Plain) ink = FOREGROUND_INTENSITY;
  return style.reverse ? static_cast<WORD>(ink << 4) : ink;
}

}  // namespace

struct Terminal::Screen {
  // Keys are read from the console itself, as standard input may be carrying the replay.
  os::Descriptor keyboard = os::openShared("CONIN$", GENERIC_READ | GENERIC_WRITE);
  os::Descriptor earlier = os::openShared("CONOUT$", GENERIC_READ | GENERIC_WRITE);
  os::Descriptor own = os::own(::CreateConsoleScreenBuffer(GENERIC_READ | GENERIC_WRITE, 0, nullptr,
                                                           CONSOLE_TEXTMODE_BUFFER, nullptr));
  SMALL_RECT window{};
  Area area;
  std::vector<CHAR_INFO> cells;
};

Terminal::Terminal() : screen_(std::make_shared<Screen>()), hasColour_(mayUseColour()) {
  if (!::SetConsoleActiveScreenBuffer(os::handleOf(screen_->own))) {
    throw Error(ErrorCode::Unsupported, "this terminal cannot be used; try Windows Terminal");
  }
  const CONSOLE_CURSOR_INFO hidden{1, FALSE};
  ::SetConsoleCursorInfo(os::handleOf(screen_->own), &hidden);
}

Terminal::~Terminal() { ::SetConsoleActiveScreenBuffer(os::handleOf(screen_->earlier)); }

std::optional<std::string> Terminal::nextKey(std::chrono::milliseconds longest) {
  HANDLE keyboard = os::handleOf(screen_->keyboard);
  INPUT_RECORD input{};
  DWORD count = 0;
  if (::WaitForSingleObject(keyboard, static_cast<DWORD>(longest.count())) != WAIT_OBJECT_0 ||
      !::ReadConsoleInputW(keyboard, &input, 1, &count) || input.EventType != KEY_EVENT ||
      !input.Event.KeyEvent.bKeyDown) {
    return std::nullopt;
  }
  const KEY_EVENT_RECORD& key = input.Event.KeyEvent;
  for (const auto& [code, name] : specialKeys) {
    if (code != key.wVirtualKeyCode) continue;
    const std::string shifted = "shift-" + std::string(name);
    return (key.dwControlKeyState & SHIFT_PRESSED) != 0 && isKeyName(shifted) ? shifted
                                                                              : std::string(name);
  }
  const wchar_t typed = key.uChar.UnicodeChar;
  return typed <= ' ' || typed == 127 ? nameOfControl(typed) : os::narrow({&typed, 1});
}

bool Terminal::isClosed() const {
  DWORD count = 0;
  return !::GetNumberOfConsoleInputEvents(os::handleOf(screen_->keyboard), &count);
}

Area Terminal::beginFrame() {
  CONSOLE_SCREEN_BUFFER_INFO info{};
  ::GetConsoleScreenBufferInfo(os::handleOf(screen_->own), &info);
  const SMALL_RECT window = screen_->window = info.srWindow;
  const Area area =
      screen_->area = {0, 0, window.Right - window.Left + 1, window.Bottom - window.Top + 1};
  screen_->cells.assign(static_cast<std::size_t>(area.width) * area.height,
                        {{L' '}, attributesOf({}, false)});
  return area;
}

int Terminal::put(int x, int y, std::string_view text, Style style) {
  const Area area = screen_->area;
  for (const wchar_t letter : os::wide(printable(text))) {
    if (x < 0 || x >= area.width || y < 0 || y >= area.height) break;
    screen_->cells[static_cast<std::size_t>(y) * area.width + x++] = {
        {letter}, attributesOf(style, hasColour_)};
  }
  return x;
}

void Terminal::showFrame() {
  const COORD size{static_cast<SHORT>(screen_->area.width),
                   static_cast<SHORT>(screen_->area.height)};
  ::WriteConsoleOutputW(os::handleOf(screen_->own), screen_->cells.data(), size, {},
                        &screen_->window);
}

}  // namespace replay::play
