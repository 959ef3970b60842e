#include "cli/console.h"

#include <fmt/format.h>

#include <array>

#include "core/text.h"
#include "os/file.h"
#include "os/own_process.h"

namespace replay::cli {
namespace {

bool takesColour(std::FILE* stream) {
  return os::environmentVariable("NO_COLOR").value_or("").empty() && os::isTerminal(stream);
}

void put(std::FILE* to, std::string_view text) { std::fwrite(text.data(), 1, text.size(), to); }

}  // namespace

void Console::line(std::string_view text, Tone tone) { write(results_, text, tone); }

void Console::path(const std::string& path) {
  os::isTerminal(stdout) || path.find('\n') != std::string::npos ? line(path)
                                                                 : verbatim(path + '\n');
}

void Console::verbatim(std::string_view text) {
  clearProgress();
  put(results_, text);
}

void Console::note(const Message& message) {
  write(stderr, "replay: " + forUser(message), Tone::Warning);
}

void Console::error(const Message& message) {
  write(stderr, "replay: " + forUser(message), Tone::Bad);
}

void Console::progress(std::uint64_t done, std::uint64_t total, std::string_view what) {
  const auto now = std::chrono::steady_clock::now();
  if (now - lastProgress_ < std::chrono::milliseconds(100) || total == 0) return;
  lastProgress_ = now;
  if (!os::isTerminal(stderr)) return;
  constexpr std::size_t width = 30;
  const std::string bar(std::min(done, total) * width / total, '#');
  std::fflush(stdout);
  put(stderr, fmt::format("\r[{:<{}}] {}/{} {}\x1b[K", bar, width, done, total, printable(what)));
  showsProgress_ = true;
}

void Console::flush() {
  clearProgress();
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    os::failWithErrno("standard output", "write it");
  }
}

void Console::write(std::FILE* to, std::string_view text, Tone tone) {
  constexpr std::array colours = {"", "1", "32", "33", "31"};
  clearProgress();
  // Keeps the two streams in order where they end up in one log.
  if (to == stderr) std::fflush(stdout);
  std::string escaped = printable(text);
  if (tone != Tone::Plain && takesColour(to)) {
    escaped = fmt::format("\x1b[{}m{}\x1b[0m", colours[static_cast<std::size_t>(tone)], escaped);
  }
  put(to, escaped += '\n');
}

void Console::clearProgress() {
  if (std::exchange(showsProgress_, false)) put(stderr, "\r\x1b[K");
}

}  // namespace replay::cli
