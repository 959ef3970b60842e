#include "hosts/game_log.h"

#include <algorithm>
#include <utility>

#include "abi/protocol.h"
#include "core/parse_number.h"
#include "hosts/answer_filter.h"
#include "hosts/error_watch.h"
#include "os/stacks.h"

namespace replay {
namespace {

constexpr std::size_t keptLogBytes = std::size_t{16} << 10;
constexpr std::size_t longestMarkedLine = std::size_t{64} << 10;
constexpr std::size_t mostKeptStacks = 1000;
constexpr std::size_t shownLines = 6;
constexpr std::size_t shownLinesBeforeStack = 3;

std::vector<std::string> lastLinesOf(std::string_view text, std::size_t most) {
  std::vector<std::string> lines;
  while (!text.empty() && lines.size() < most) {
    const std::size_t start = text.rfind('\n') + 1;
    const std::string_view line = bareLine(text.substr(start));
    if (!line.empty() && line.front() != ErrorWatch::mark) lines.push_back(excerpt(line));
    text = text.substr(0, start == 0 ? 0 : start - 1);
  }
  std::ranges::reverse(lines);
  return lines;
}

/// A report that has ended the game closes with a map of memory. Its summary names the fault.
std::optional<std::string_view> sanitizerSummaryIn(std::string_view text) {
  const std::size_t start = text.rfind("\nSUMMARY: ");
  if (start == text.npos || text.find("==ABORTING", start) == text.npos) return std::nullopt;
  return text.substr(start, text.find('\n', start + 1) - start);
}

/// Reads `  File "game.py", line 12 in step`.
std::optional<StackFrame> pythonFrameIn(std::string_view line) {
  constexpr std::string_view beforeFile = "  File \"";
  constexpr std::string_view beforeLine = "\", line ";
  constexpr std::string_view beforeFunction = " in ";
  if (!line.starts_with(beforeFile)) return std::nullopt;
  line.remove_prefix(beforeFile.size());
  const std::size_t fileEnd = line.rfind(beforeLine);
  const std::size_t lineEnd = line.find(beforeFunction, fileEnd);
  if (lineEnd == line.npos || lineEnd < fileEnd + beforeLine.size()) return std::nullopt;
  const std::string_view digits = line.substr(0, lineEnd).substr(fileEnd + beforeLine.size());
  return StackFrame{std::string(bareLine(line.substr(lineEnd + beforeFunction.size()))),
                    std::string(line.substr(0, fileEnd)), parseDecimal<int>(digits).value_or(0)};
}

}  // namespace

std::string GameLog::add(std::string_view text) {
  std::string printed;
  while (!text.empty()) {
    const bool isMarked = !markedLine_.empty() || text.front() == ErrorWatch::mark;
    const std::size_t end =
        isMarked ? std::min(text.find('\n'), text.size() - 1) + 1 : text.find(ErrorWatch::mark);
    std::string piece = std::exchange(markedLine_, {}).append(text.substr(0, end));
    text.remove_prefix(std::min(end, text.size()));
    if (isMarked && !piece.ends_with('\n') && piece.size() < longestMarkedLine) {
      markedLine_ = std::move(piece);
    } else if (!isMarked || !takeMarkedLine(piece)) {
      keep(piece);
      printed += piece;
    }
  }
  return printed;
}

void GameLog::addFromPipe(std::string_view text, bool isOutput) {
  std::string& open = openLines_.at(isOutput ? 1 : 0);
  const std::size_t end =
      open.size() + text.size() > longestMarkedLine && text.find('\n') == text.npos
          ? text.size()
          : text.rfind('\n') + 1;
  if (end > 0) add(std::exchange(open, {}).append(text.substr(0, end)));
  open += text.substr(end);
}

void GameLog::keep(std::string_view text) {
  if (!stacks.empty()) countSinceStack_ += std::ranges::count(text, '\n');
  tail_ += text;
  if (tail_.size() > 2 * keptLogBytes) tail_.erase(0, tail_.size() - keptLogBytes);
}

bool GameLog::takeMarkedLine(std::string_view line) {
  if (line == restartLine) {
    *this = {};
    return true;
  }
  if (!line.starts_with(os::stackLineStart)) return false;
  ++stackLines;
  JsonDocument document;
  const Json* json = document.tryParse(line.substr(os::stackLineStart.size()));
  Stack stack = protocol::readStack(json);
  if (stacks.empty() || stack.empty()) {
    linesBeforeStack_ = lastLinesOf(tail_, shownLinesBeforeStack);
    countSinceStack_ = 0;
    stacks.clear();
  }
  if (!stack.empty() && stacks.size() < mostKeptStacks) stacks.push_back(std::move(stack));
  return true;
}

std::size_t GameLog::startOfPythonDump() const {
  for (const std::string_view start :
       {"\nStack (most recent call first):", "\nCurrent thread 0x"}) {
    if (const std::size_t found = tail_.rfind(start); found != std::string::npos) return found + 1;
  }
  return tail_.size();
}

Stack GameLog::pythonDump() const {
  Stack stack;
  const std::string_view dump = std::string_view(tail_).substr(startOfPythonDump());
  for (std::size_t start = 0; (start = dump.find('\n', start) + 1) != 0;) {
    const auto frame = pythonFrameIn(dump.substr(start, dump.find('\n', start) - start));
    if (frame) stack.push_back(*frame);
    if (!frame && !stack.empty()) break;
  }
  return stack;
}

std::vector<std::string> GameLog::lastLines(const std::string& earlier) const {
  const std::size_t end = startOfPythonDump();
  std::string text = earlier + tail_.substr(0, end);
  if (end < tail_.size()) return lastLinesOf(text, shownLines);
  for (const std::string& open : {openLines_[1], openLines_[0]})
    text += '\n' + open.substr(0, open.find(ErrorWatch::mark));
  if (const auto summary = sanitizerSummaryIn(text)) return lastLinesOf(*summary, 1);
  if (countSinceStack_ <= shownLines || linesBeforeStack_.empty())
    return lastLinesOf(text, std::clamp(countSinceStack_ + linesBeforeStack_.size(), shownLines,
                                        shownLines + linesBeforeStack_.size()));
  std::vector<std::string> lines = linesBeforeStack_;
  lines.emplace_back("...");
  std::ranges::move(lastLinesOf(text, shownLines), std::back_inserter(lines));
  return lines;
}

}  // namespace replay
