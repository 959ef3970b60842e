#include "convert/csv/row_reader.h"

#include <algorithm>
#include <utility>

#include "convert/text_lines.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay::csv {
namespace {

[[noreturn]] void refuse(const char* problem) { throw Error(ErrorCode::BadInput, problem); }

bool isBlank(const Cell& cell) { return trimmed(cell.text).empty(); }

/// Reads the next character of a quoted cell, and returns how many bytes of `rest` that took.
std::size_t takeQuoted(std::string_view rest, Cell& cell, bool& inQuotes) {
  const bool isDoubledQuote = rest.starts_with("\"\"");
  if (rest.front() == '"' && !isDoubledQuote) {
    inQuotes = false;
    // Spaces after the closing quotation mark are only padding.
    return std::min(rest.find_first_not_of(' ', 1), rest.size());
  }
  if (rest.front() != '\r') cell.text += rest.front();
  return isDoubledQuote ? 2 : 1;
}

}  // namespace

RowReader::RowReader(BufferedInput& input, std::int64_t& rowLine)
    : input_(input), rowLine_(rowLine) {
  skipByteOrderMark(input_);
}

bool RowReader::next() {
  while (readRow()) {
    // Excel takes a first line such as `sep=;` as the name of the separator.
    const bool namesSeparator = !sawRow_ && row_.front().text == "sep=";
    if (namesSeparator || std::ranges::all_of(row_, isBlank)) continue;
    sawRow_ = true;
    return true;
  }
  return false;
}

bool RowReader::readRow() {
  rowLine_ = linesRead_ + 1;
  rowOffset_ = input_.offset() - unread_.size();
  row_.assign(1, {});
  bool inQuotes = false;
  do {
    const std::string_view line = unread_.empty() ? input_.takeLine() : std::exchange(unread_, {});
    if (line.empty() && inQuotes) refuse("a quotation mark is never closed; add the other");
    if (line.empty()) return false;
    ++linesRead_;
    if (const std::size_t first = line.find_first_of(",;\t"); !sawRow_ && first < line.size()) {
      separator_ = line[first];
    }
    splitLine(line, inQuotes);
    if (!isUtf8(line.substr(0, line.size() - unread_.size()))) {
      refuse(R"(the file is not UTF-8; save it as "CSV UTF-8")");
    }
  } while (inQuotes);
  return true;
}

void RowReader::splitLine(std::string_view line, bool& inQuotes) {
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char next = line[at];
    Cell& cell = row_.back();
    if (inQuotes) {
      at += takeQuoted(line.substr(at), cell, inQuotes) - 1;
    } else if (next == separator_) {
      row_.emplace_back();
    } else if (next == '"' && isBlank(cell)) {
      cell = {.isQuoted = true};
      inQuotes = true;
    } else if (next == '\r' || next == '\n') {
      unread_ = line.substr(std::min(line.find_first_not_of("\r\n", at), line.size()));
      return;
    } else {
      cell.text += next;
    }
  }
}

}  // namespace replay::csv
