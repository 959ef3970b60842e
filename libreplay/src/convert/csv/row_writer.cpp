#include "convert/csv/row_writer.h"

#include <algorithm>
#include <tuple>

#include "convert/csv/columns.h"
#include "core/text.h"

namespace replay::csv {

void RowWriter::clear() {
  cells_.clear();
  used_ = 0;
}

/// Makes room for more bytes, and returns where they go.
inline char* RowWriter::extend(std::size_t bytes) {
  if (used_ + bytes > text_.size()) text_.resize(2 * (used_ + bytes));
  return text_.data() + used_;
}

inline void RowWriter::append(std::string_view text) {
  std::ranges::copy(text, extend(text.size()));
  used_ += text.size();
}

void RowWriter::addBare(std::size_t column, std::string_view word) {
  cells_.push_back({column, used_, used_ + word.size()});
  append(word);
}

void RowWriter::addText(std::size_t column, std::string_view text) {
  const std::size_t start = used_;
  append("\"");
  if (needsGuard(text)) append("'");
  while (!text.empty()) {
    char* out = extend(2 * text.size());
    std::size_t taken = 0;
    for (const char byte : text) {
      if ((byte < ' ' || byte > '~') && byte != '\n' && byte != '\t') break;
      *out++ = byte;
      if (byte == '"') *out++ = byte;
      ++taken;
    }
    used_ = out - text_.data();
    text.remove_prefix(taken);
    if (text.empty()) break;
    const auto endsRun = [](char byte) { return byte == '"' || byte == '\n' || byte == '\t'; };
    const std::size_t run = std::ranges::find_if(text, endsRun) - text.begin();
    const std::string safe = printable(text.substr(0, run));
    isAscii_ = isAscii_ && std::ranges::none_of(safe, [](char byte) { return (byte & 0x80) != 0; });
    append(safe);
    text.remove_prefix(run);
  }
  append("\"");
  cells_.push_back({column, start, used_});
}

std::size_t RowWriter::appendTo(std::string& out) {
  if (cells_.empty()) return 0;
  if (!std::ranges::is_sorted(cells_, {}, &Slice::column)) {
    std::ranges::sort(
        cells_, {}, [](const Slice& cell) { return std::tie(cell.column, cell.start, cell.end); });
  }
  const std::size_t commas = cells_.back().column;
  const std::size_t start = out.size();
  // The row starts as commas alone, and each cell is copied over its place.
  out.append(commas + used_, ',');
  std::size_t copied = 0;
  for (auto cell = cells_.begin(); cell != cells_.end(); ++cell) {
    if (cell + 1 != cells_.end() && cell[1].column == cell->column) continue;
    std::copy(text_.data() + cell->start, text_.data() + cell->end,
              out.data() + start + cell->column + copied);
    copied += cell->end - cell->start;
  }
  out.resize(start + commas + copied);
  return commas + 1;
}

}  // namespace replay::csv
