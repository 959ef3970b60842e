#pragma once

#include <string>
#include <vector>

namespace replay {

/// A file of a game's source. Lines are counted from 1.
class SourceFile {
 public:
  /// A file that cannot be read, or is too large to be source code, has no lines.
  explicit SourceFile(const std::string& path);

  [[nodiscard]] int lineCount() const { return static_cast<int>(lines_.size()); }
  /// Without its indentation, and with a space for each tab. Empty if there is no such line.
  [[nodiscard]] std::string_view textOf(int line) const;
  [[nodiscard]] bool isIndented(int line) const;
  /// What counts in a comparison. Comments are left out, so it may be empty.
  [[nodiscard]] std::string_view codeOf(int line) const;
  /// The line of the `switch` that has this line in one of its cases, or else 0.
  [[nodiscard]] int switchAround(int line) const;

 private:
  std::vector<std::string> lines_;
  std::string_view commentMark_ = "//";
  bool indentationCounts_ = false;
};

/// The names, numbers and single signs of a line of code.
std::vector<std::string_view> tokensOf(std::string_view code);
bool isName(std::string_view token);

}  // namespace replay
