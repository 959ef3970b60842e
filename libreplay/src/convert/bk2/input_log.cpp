#include "convert/bk2/input_log.h"

#include <algorithm>
#include <map>

#include "convert/text_lines.h"

namespace replay::bk2 {
namespace {

/// Statistics of the frames that share one shape: their buttons' letters and their axes' positions.
class ShapeTally {
 public:
  /// `room` bounds memory. Each new axis position uses up one, and counting stops when it reaches
  /// 0.
  void add(const FrameLine& line, std::size_t& room) {
    if (frames_++ == 0) line_ = line;
    for (std::size_t i = 0; i < line.values.size(); ++i) {
      if (line.kinds[i] == FrameLine::axis) {
        countPosition(i, line.values[i], room);
      } else if (line_.values[i] == 0) {
        line_.values[i] = line.values[i];
      }
    }
  }

  [[nodiscard]] std::uint64_t frames() const { return frames_; }

  /// Returns a line with each axis at its resting position. That is 0 for an axis that goes
  /// negative, and otherwise its most frequent position.
  [[nodiscard]] FrameLine usualLine() const {
    FrameLine line = line_;
    for (const auto& [control, counts] : positions_) {
      const auto mode = std::ranges::max_element(counts, {}, &Counts::value_type::second);
      line.values[control] = counts.begin()->first < 0 ? 0 : mode->first;
    }
    return line;
  }

 private:
  using Counts = std::map<std::int32_t, std::uint64_t>;

  void countPosition(std::size_t control, std::int32_t position, std::size_t& room) {
    if (room == 0) return;
    if (positions_[control][position]++ == 0) --room;
  }

  FrameLine line_;
  std::uint64_t frames_ = 0;
  std::map<std::size_t, Counts> positions_;
};

}  // namespace

std::size_t keyOffsetIn(std::string_view start) {
  if (const std::size_t label = start.find(keyLabel); label != std::string_view::npos) {
    return label + keyLabel.size();
  }
  const std::size_t lineEnd = start.find('\n', start.find("[Input]"));
  return lineEnd == std::string_view::npos ? start.size() : lineEnd + 1;
}

std::size_t unnamedControlsOf(std::string_view start, std::string_view logKey,
                              const FrameLine& usual) {
  const std::size_t groupEnd = usual.shape.find(FrameLine::bar, 1);
  if (start.find(keyLabel) != std::string_view::npos || groupEnd == std::string::npos) return 0;
  const std::size_t firstGroup = groupEnd - 1;
  return firstGroup + namesIn(logKey).size() <= usual.kinds.size() ? firstGroup : 0;
}

std::string_view takeFrame(BufferedInput& log, std::string& before) {
  for (;;) {
    const std::string_view line = takeLine(log);
    const std::string_view text = log.offset() == line.size() ? withoutByteOrderMark(line) : line;
    if (line.empty() || text.starts_with(FrameLine::bar)) {
      before += line.substr(0, line.size() - text.size());
      return text;
    }
    appendBounded(before, line, "the text between two frames");
  }
}

LogSurvey surveyLog(BufferedInput& log, std::string_view logKey) {
  constexpr std::size_t mostShapes = 256;
  std::size_t roomForPositions = 1 << 16;
  std::map<std::string, ShapeTally> tallies;
  LogSurvey survey;
  FrameLine line;
  std::string before;
  for (std::string_view text; !(text = takeFrame(log, before)).empty(); before.clear()) {
    line.parse(text);
    ++survey.frames;
    if (!text.ends_with('\n') && (!tallies.empty() || !line.shape.ends_with(FrameLine::bar))) break;
    if (tallies.size() == mostShapes && !tallies.contains(line.shape)) continue;
    tallies[line.shape].add(line, roomForPositions);
  }
  const auto commonest = std::ranges::max_element(tallies, {}, [](const auto& entry) {
    return std::pair(entry.second.frames(), entry.first.size());
  });
  FrameLine& usual = survey.usual;
  if (commonest != tallies.end()) {
    usual = commonest->second.usualLine();
  } else {
    usual.parse('|' + std::string(namesIn(logKey).size(), '.') + '|');
  }
  for (std::size_t i = 0; i < usual.values.size(); ++i) {
    // The movie never presses this button, but an edit might. Any letter reads as pressed.
    if (usual.kinds[i] == FrameLine::button && usual.values[i] == 0) usual.values[i] = 'X';
  }
  if (!usual.lineEnd.ends_with('\n')) usual.lineEnd = "\r\n";
  return survey;
}

}  // namespace replay::bk2
