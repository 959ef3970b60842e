#include "blame/source_file.h"

#include <algorithm>
#include <sstream>

#include "core/error_from.h"
#include "os/file.h"
#include "os/paths.h"

namespace replay {

SourceFile::SourceFile(const std::string& path) {
  constexpr std::uint64_t largest = 16 << 20;
  if (!os::isRegularFile(path) || os::sizeOf(path) > largest) return;
  const std::string extension = os::extensionOf(path);
  indentationCounts_ = extension == "py" || extension == "gd";
  if (indentationCounts_) commentMark_ = "#";
  if (extension == "lua") commentMark_ = "--";
  errorFrom([&] {
    std::istringstream text(os::readFile(path));
    for (std::string line; std::getline(text, line);) {
      std::ranges::replace(line, '\t', ' ');
      lines_.push_back(line.erase(line.find_last_not_of(" \r") + 1));
    }
  });
}

std::string_view SourceFile::textOf(int line) const {
  if (line < 1 || line > lineCount() || lines_[line - 1].empty()) return {};
  const std::string_view text = lines_[line - 1];
  return text.substr(text.find_first_not_of(' '));
}

bool SourceFile::isIndented(int line) const {
  return !textOf(line).empty() && textOf(line).size() < lines_[line - 1].size();
}

std::string_view SourceFile::codeOf(int line) const {
  const std::string_view text = textOf(line);
  if (text.empty() || text.starts_with(commentMark_)) return {};
  std::string_view code = indentationCounts_ ? lines_[line - 1] : text;
  const std::size_t comment = code.find(commentMark_);
  // The mark may also stand in a string, or be an operator.
  if (comment != std::string_view::npos && code[comment - 1] == ' ' &&
      code.find_first_of("\"'") > comment)
    code = code.substr(0, code.find_last_not_of(' ', comment - 1) + 1);
  return code;
}

int SourceFile::switchAround(int line) const {
  constexpr int longestSwitch = 2000;
  int depth = 0;
  for (int above = line - 1; above > 0 && above > line - longestSwitch; --above) {
    const std::string_view code = codeOf(above);
    depth += static_cast<int>(std::ranges::count(code, '}') - std::ranges::count(code, '{'));
    if (depth < 0 && !code.empty() && tokensOf(code).front() == "switch") return above;
    if (depth < -2 || (!code.empty() && !isIndented(above) && code.front() == '}')) break;
  }
  return 0;
}

std::vector<std::string_view> tokensOf(std::string_view code) {
  const auto isInWord = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter > 127;
  };
  std::vector<std::string_view> tokens;
  while (!code.empty()) {
    const auto length =
        std::max<std::size_t>(std::ranges::find_if_not(code, isInWord) - code.begin(), 1);
    if (code.front() != ' ') tokens.push_back(code.substr(0, length));
    code.remove_prefix(length);
  }
  return tokens;
}

bool isName(std::string_view token) {
  const auto first = static_cast<unsigned char>(token.front());
  return std::isalpha(first) != 0 || first == '_' || first > 127;
}

}  // namespace replay
