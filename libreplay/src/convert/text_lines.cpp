#include "convert/text_lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/limits.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::string_view blanks = " \t";

/// A header line, split into its parts. A line with no key is kept unchanged in the layout.
struct KeyLine {
  explicit KeyLine(std::string_view line) {
    const std::string_view text = withoutLineEnd(line);
    key = text.substr(0, text.find(' '));
    space = text.substr(key.size(), 1);
    value = text.substr(key.size() + space.size());
    end = line.substr(text.size());
  }

  std::string_view key;
  std::string_view space;
  std::string_view value;
  std::string_view end;
};

/// Makes repeated keys unique by appending a space and a number. Real keys have no space, so the
/// result cannot collide with one.
class RepeatNames {
 public:
  std::string next(std::string_view key) {
    const int count = ++seen_[key];
    return count == 1 ? std::string(key) : fmt::format("{} {}", key, count);
  }

 private:
  std::map<std::string_view, int> seen_;
};

void checkWritable(const std::string& name, const std::string& value) {
  const KeyLine line(name);
  const bool isKey = !line.key.empty() && !name.starts_with('|') &&
                     (line.space.empty() || parseDecimal<unsigned>(line.value));
  if (!isKey || (name + value).find('\n') != std::string::npos) {
    throw Error(ErrorCode::Unsupported,
                fmt::format("a header line cannot hold the metadata \"{}\"; make its key one word "
                            "and its value one line",
                            name));
  }
}

}  // namespace

std::string_view takeLine(std::string_view& text) {
  const std::size_t feed = text.find('\n');
  const std::string_view line = feed == std::string_view::npos ? text : text.substr(0, feed + 1);
  text.remove_prefix(line.size());
  return line;
}

std::string_view takeLine(BufferedInput& input) {
  const std::string_view line = input.takeLine(limits::payloadBytes);
  const bool isWholeFile = input.offset() == line.size() && !line.ends_with('\n');
  if (isWholeFile && withoutLineEnd(line).find('\r') != std::string_view::npos) {
    throw Error(ErrorCode::BadInput, "its lines end in a bare CR; save it with LF or CRLF");
  }
  return line;
}

std::string_view withoutLineEnd(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

std::string_view lineEndOf(std::string_view text) {
  return takeLine(text).ends_with("\r\n") ? "\r\n" : "\n";
}

void skipByteOrderMark(BufferedInput& input) {
  if (asText(input.peek(byteOrderMark.size())) == byteOrderMark) input.take(byteOrderMark.size());
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('\t')) text.remove_prefix(1);
  while (text.ends_with(' ') || text.ends_with('\t')) text.remove_suffix(1);
  return text;
}

std::string_view takeWord(std::string_view& text) {
  text = trimmed(text);
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text = trimmed(text.substr(word.size()));
  return word;
}

void appendBounded(std::string& held, std::string_view text, std::string_view what) {
  if (held.size() + text.size() > limits::payloadBytes) {
    throw Error(ErrorCode::Limit,
                fmt::format("{} is past the limit of 16 MiB; check that this is a replay", what));
  }
  held += text;
}

std::string readKeyValues(std::string_view text, Metadata& metadata) {
  constexpr std::ptrdiff_t mostLines = 1 << 17;
  if (std::ranges::count(text, '\n') > mostLines) {
    throw Error(ErrorCode::Limit,
                fmt::format("the header has more lines than the limit of {}; check that this is a "
                            "replay",
                            mostLines));
  }
  std::string_view rest = withoutByteOrderMark(text);
  std::string layout(text.substr(0, text.size() - rest.size()));
  RepeatNames names;
  while (!rest.empty()) {
    const KeyLine line(takeLine(rest));
    if (!line.key.empty()) metadata[names.next(line.key)] = line.value;
    layout.append(line.key).append(line.space);
    layout.append(line.key.empty() ? line.value : "").append(line.end);
  }
  return layout;
}

std::string writeKeyValues(std::string_view layout, Metadata metadata) {
  for (const auto& [name, value] : metadata) checkWritable(name, value);
  std::string_view rest = withoutByteOrderMark(layout);
  std::string text(layout.substr(0, layout.size() - rest.size()));
  std::string keyless;  // The lines without a key since the last one that had a key.
  RepeatNames names;
  while (!rest.empty()) {
    const std::string_view whole = takeLine(rest);
    const KeyLine line(whole);
    if (line.key.empty()) {
      keyless += whole;
    } else if (const auto entry = metadata.extract(names.next(line.key))) {
      text.append(keyless).append(line.key).append(entry.mapped().empty() ? line.space : " ");
      text.append(entry.mapped()).append(line.end);
      keyless.clear();
    }
  }
  for (const auto& [name, value] : metadata) {
    if (!text.empty() && !text.ends_with('\n')) text += lineEndOf(layout);
    text += fmt::format("{} {}{}", KeyLine(name).key, value, lineEndOf(layout));
  }
  return text + keyless;
}

std::string_view valueOf(const Metadata& metadata, const std::string& key) {
  const auto found = metadata.find(key);
  return found == metadata.end() ? std::string_view() : trimmed(found->second);
}

}  // namespace replay
