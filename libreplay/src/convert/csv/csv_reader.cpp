#include <fmt/format.h>

#include <map>

#include "convert/csv/columns.h"
#include "convert/csv/csv.h"
#include "convert/importer.h"
#include "convert/text_lines.h"
#include "core/kind_finder.h"
#include "core/text.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

[[noreturn]] void refuse(const std::string& problem) { throw Error(ErrorCode::BadInput, problem); }

/// Reads one row ahead: a tick is over only once a row of a later one has been seen.
class CsvReader final : public Importer {
 public:
  CsvReader(std::unique_ptr<BufferedInput> input, const Schema& schema)
      : Importer(std::move(input)),
        values_(schema),
        kinds_(kindsOf(schema)),
        fields_(csv::columnsOf(*TypeTable::of(schema))) {
    header_.model = {.tickRate = {0, 1}, .commandSchema = schema};
    skipByteOrderMark(*input_);
    onLine([&] {
      readColumnNames();
      readNextCommand();
    });
  }

 private:
  template <typename Function>
  void onLine(Function function) try {
    function();
  } catch (const Error& error) {
    throw error.at(fmt::format("line {}", rowLine_));
  }

  /// Skips blank rows. False at the end.
  bool readRow() {
    do {
      rowLine_ = linesRead_ + 1;
      row_.assign(1, "");
      bool quoted = false;
      do {
        const std::string_view line = input_->takeLine();
        if (line.empty() && quoted) refuse("a quotation mark is never closed; add the other");
        if (line.empty()) return false;
        // Spreadsheets use semicolons where a comma is the decimal mark.
        if (const auto first = line.find_first_of(",;\t");
            linesRead_++ == 0 && first < line.size()) {
          separator_ = line[first];
        }
        splitLine(line, quoted);
      } while (quoted);
    } while (std::ranges::all_of(row_, [](const auto& cell) { return trimmed(cell).empty(); }));
    return true;
  }

  void splitLine(std::string_view line, bool& quoted) {
    for (std::size_t at = 0; at < line.size(); ++at) {
      const char next = line[at];
      if (quoted && line.substr(at, 2) == "\"\"") {
        row_.back() += line[++at];
      } else if (next == '"' && (quoted || trimmed(row_.back()).empty())) {
        if (!quoted) row_.back().clear();
        quoted = !quoted;
      } else if (next == separator_ && !quoted) {
        row_.emplace_back();
      } else if (next == '\r' && !quoted &&
                 line.substr(at + 1).find_first_not_of("\r\n") != std::string_view::npos) {
        refuse("its lines end in a bare carriage return; save it with LF or CRLF");
      } else if (next == '\n' ? quoted : next != '\r') {
        row_.back() += next;
      }
    }
  }

  void readColumnNames() {
    std::vector<std::string> known(csv::fixedColumns.begin(), csv::fixedColumns.end());
    csv::listNames(fields_, known);
    const std::vector<std::string_view> choices(known.begin(), known.end());
    const auto isTick = [](const std::string& name) { return toLower(trimmed(name)) == "tick"; };
    if (!readRow() || std::ranges::none_of(row_, isTick)) {
      refuse("the first row must name the columns, tick among them; remove what is above it");
    }
    for (std::size_t position = 0; position < row_.size(); ++position) {
      const std::string_view typed = trimmed(row_[position]);
      if (typed.empty()) continue;
      auto name = std::ranges::find(known, typed);
      if (name == known.end()) name = std::ranges::find(known, toLower(typed), toLower);
      if (name == known.end()) {
        refuse(fmt::format("there is no field \"{}\"; {}", typed, suggestName(typed, choices)));
      }
      if (!positions_.emplace(*name, position).second) {
        refuse(fmt::format("the column \"{}\" is there twice; keep one", typed));
      }
    }
    if (!positions_.contains("source")) refuse("there is no column \"source\"; add one");
  }

  void readNextCommand() {
    hasRow_ = readRow();
    if (!hasRow_) return;
    const auto named = std::ranges::count_if(
        positions_, [&](const auto& column) { return !cell(column.first).empty(); });
    if (named + std::ranges::count(row_, "") != std::ssize(row_)) {
      refuse("a cell is in no named column; put text with a comma in quotation marks");
    }
    const Json* number = document_.tryParse(cell("tick"));
    if (number == nullptr) refuse("its tick is not a number; give one");
    const Tick tick{number->asSigned(0, limits::ticks - 1)};
    if (tick < rowTick_) {
      refuse(fmt::format("tick {} is out of order, after {}; sort the rows by tick", tick.value,
                         rowTick_.value));
    }
    rowTick_ = tick;
  }

  bool readTick(TickBuffer& tick) override {
    if (!hasRow_) return false;
    onLine([&] {
      for (; hasRow_ && rowTick_ == tick.tick; readNextCommand()) addCommand(tick);
    });
    return true;
  }

  void addCommand(TickBuffer& tick) {
    JsonWriter json;
    writeObject(json, fields_, true);
    const Schema& schema = header_.model.commandSchema;
    const std::string_view kind = trimmed(cell("kind"));
    if (!kind.empty() && std::ranges::find(kinds_, kind) == kinds_.end()) {
      refuse(fmt::format("there is no kind \"{}\"; {}", kind, suggestName(kind, kinds_)));
    }
    const Bytes payload = values_.parse(document_.parse(json.text()));
    if (!kind.empty() && schema.kindOf(payload) != kind) {
      refuse(fmt::format("its fields are not those of a \"{}\"; clear them, or change the kind",
                         kind));
    }
    if (const std::string_view reason = trimmed(cell("rejected")); !reason.empty()) {
      tick.rejections.push_back(
          {static_cast<std::uint32_t>(tick.commandCount()), std::string(reason)});
    }
    tick.addCommand(sourceNamed(tick, std::string(trimmed(cell("source")))), payload);
  }

  [[nodiscard]] std::string_view cell(const std::string& name) const {
    const auto found = positions_.find(name);
    if (found == positions_.end() || found->second >= row_.size()) return {};
    const std::string_view text = row_[found->second];
    return text.substr(text.starts_with('\'') && csv::needsGuard(text) ? 1 : 0);
  }

  [[nodiscard]] bool isGiven(const csv::FieldColumn& column) const {
    return !trimmed(cell(column.name)).empty() ||
           std::ranges::any_of(column.children, [&](const auto& child) { return isGiven(child); });
  }

  void writeObject(JsonWriter& json, const std::vector<csv::FieldColumn>& columns, bool isRoot) {
    json.beginObject();
    for (const csv::FieldColumn& column : columns) {
      const FieldType& field = *column.field;
      if (!isGiven(column) && !(isRoot && field.inUnion() && field.name == trimmed(cell("kind"))))
        continue;
      json.key(field.name);
      if (!column.children.empty()) {
        writeObject(json, column.children, false);
      } else {
        writeCell(json, column.name, field.type);
      }
    }
    json.endObject();
  }

  void writeCell(JsonWriter& json, const std::string& name, ValueType type) {
    const std::string_view text = type.is(TypeKind::Text) ? cell(name) : trimmed(cell(name));
    if (type.is(TypeKind::Text) || type.is(TypeKind::Data) || type.is(TypeKind::AnyPointer)) {
      json.exactText(text);
    } else if (type.is(TypeKind::Bool) && (text == "TRUE" || text == "FALSE")) {
      json.raw(toLower(text));
    } else if (text.empty()) {
      type.isPointer() || type.is(TypeKind::Void) ? json.null() : json.raw("0");
    } else {
      document_.tryParse(text) != nullptr ? json.raw(text) : json.value(text);
    }
  }

  ValueParser values_;
  std::vector<std::string_view> kinds_;
  std::vector<csv::FieldColumn> fields_;
  std::map<std::string, std::size_t> positions_;
  JsonDocument document_;
  std::vector<std::string> row_;
  char separator_ = ',';
  bool hasRow_ = false;
  Tick rowTick_;
  std::int64_t rowLine_ = 1;
  std::int64_t linesRead_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> readCsv(std::unique_ptr<BufferedInput> input,
                                      const ReadOptions& options) {
  if (!options.commandSchema || TypeTable::of(*options.commandSchema) == nullptr) {
    throw Error(ErrorCode::Unsupported,
                "a table does not say what type its cells have; give "
                "--schema FILE.capnp:Struct, or use the text form");
  }
  return std::make_unique<CsvReader>(std::move(input), *options.commandSchema);
}

}  // namespace replay
