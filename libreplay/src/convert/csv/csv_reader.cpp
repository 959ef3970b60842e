#include <fmt/format.h>

#include <map>

#include "convert/csv/columns.h"
#include "convert/csv/csv_table.h"
#include "convert/csv/number_reader.h"
#include "convert/csv/row_reader.h"
#include "convert/importer.h"
#include "convert/text_lines.h"
#include "core/json_number.h"
#include "core/kind_finder.h"
#include "core/nearest_name.h"
#include "core/text.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

[[noreturn]] void refuse(const std::string& problem) { throw Error(ErrorCode::BadInput, problem); }

bool isPadded(const csv::Cell& cell) {
  return !cell.isQuoted && trimmed(cell.text).size() != cell.text.size();
}

/// Reads one row ahead: a tick is over only once a row of a later one has been seen.
class CsvReader final : public Importer {
 public:
  CsvReader(std::unique_ptr<BufferedInput> input, const Schema& schema, const ReadOptions& options)
      : Importer(std::move(input)),
        rows_(*input_, lineNumber_),
        values_(schema),
        kinds_(kindsOf(schema)),
        fields_(csv::columnsOf(*TypeTable::of(schema))) {
    header_.model = {.tickRate = {0, 1}, .commandSchema = schema};
    onLine([&] {
      readColumnNames();
      skipUnknownColumns(options);
      readNextCommand();
    });
  }

  [[nodiscard]] std::optional<std::uint64_t> offsetOfNextTick() const override {
    return rows_.rowOffset();
  }

 private:
  [[nodiscard]] std::vector<std::string> knownColumns() const {
    std::vector<std::string> known(csv::fixedColumns.begin(), csv::fixedColumns.end());
    csv::listNames(fields_, known);
    return known;
  }

  void readColumnNames() {
    const auto isTick = [](const csv::Cell& name) { return toLower(trimmed(name.text)) == "tick"; };
    if (!rows_.next() || std::ranges::none_of(rows_.row(), isTick)) {
      refuse("the first row must name the columns, tick among them; remove what is above it");
    }
    numbers_ = csv::NumberReader(rows_.separator());
    namesArePadded_ = rows_.row().size() > 1 && isPadded(rows_.row()[1]);
    namesAreQuoted_ = rows_.row().front().isQuoted;
    const std::vector<std::string> known = knownColumns();
    for (const csv::Cell& heading : rows_.row()) {
      const std::string& typed = headings_.emplace_back(trimmed(heading.text));
      auto name = std::ranges::find(known, typed);
      if (name == known.end()) name = std::ranges::find(known, toLower(typed), toLower);
      if (name != known.end() && !positions_.emplace(*name, headings_.size() - 1).second) {
        refuse(fmt::format("the column \"{}\" is there twice; keep one", typed));
      }
    }
  }

  /// Skips unknown columns, such as remarks. A column that looks like a misspelt field is refused
  /// instead, because skipping it would lose its values.
  void skipUnknownColumns(const ReadOptions& options) const {
    const std::vector<std::string> known = knownColumns();
    const std::vector<std::string_view> all(known.begin(), known.end());
    std::vector<std::string_view> absent = all;
    std::erase_if(absent, [&](auto name) { return positions_.contains(std::string(name)); });
    for (const std::string& heading : headings_) {
      const std::string lower = toLower(heading);
      if (heading.empty() || std::ranges::find(known, lower, toLower) != known.end()) continue;
      const auto isWithin = [&](const csv::FieldColumn& field) {
        return lower.starts_with(toLower(field.name) + ".") || lower == toLower(field.name);
      };
      const bool isMisspelt = nearestName(heading, absent, heading.size() < 6 ? 1 : 2).has_value();
      if (isMisspelt || std::ranges::any_of(fields_, isWithin)) {
        refuse(fmt::format("there is no field \"{}\"; {}", heading,
                           suggestName(heading, isMisspelt ? absent : all)));
      }
      if (!options.note) continue;
      options.note(fmt::format("{}: skipped the column \"{}\", which is no field of a command",
                               name(), heading));
    }
    if (!positions_.contains("source")) refuse("there is no column \"source\"; add one");
  }

  void readNextCommand() {
    hasRow_ = rows_.next();
    if (!hasRow_) return;
    dropPadding();
    for (std::size_t position = 0; position < rows_.row().size(); ++position) {
      const bool isNamed = position < headings_.size() && !headings_[position].empty();
      if (!isNamed && !trimmed(rows_.row()[position].text).empty()) {
        refuse("a cell is in no named column; put text with a comma in quotation marks");
      }
    }
    numbers_.learnFrom(trimmed(text("seconds")));
    const Tick tick = readTickCell();
    if (tick < rowTick_) {
      refuse(fmt::format("tick {} is out of order, after {}; sort the rows by tick", tick.value,
                         rowTick_.value));
    }
    rowTick_ = tick;
  }

  /// Trims unquoted cells if the file seems to pad its cells with spaces. Otherwise the spaces are
  /// part of the text.
  void dropPadding() {
    if (!namesArePadded_ && !isPadded(cell("tick")) && !isPadded(cell("source"))) return;
    for (csv::Cell& each : rows_.row()) {
      if (!each.isQuoted) each.text = std::string(trimmed(each.text));
    }
  }

  Tick readTickCell() try {
    JsonWriter json;
    json.value(numbers_.integer(trimmed(text("tick"))));
    return {document_.parse(json.text()).asSigned(0, limits::ticks - 1)};
  } catch (const Error& error) {
    throw error.at("tick");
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
    const std::string_view kind = trimmed(text("kind"));
    if (!kind.empty() && std::ranges::find(kinds_, kind) == kinds_.end()) {
      refuse(fmt::format("there is no kind \"{}\"; {}", kind, suggestName(kind, kinds_)));
    }
    const Bytes payload = values_.parse(document_.parse(json.text()));
    if (!kind.empty() && schema.kindOf(payload) != kind) {
      refuse(fmt::format("its fields are not those of a \"{}\"; clear them, or change the kind",
                         kind));
    }
    if (const std::string_view reason = trimmed(text("rejected")); !reason.empty()) {
      tick.rejections.push_back(
          {static_cast<std::uint32_t>(tick.commandCount()), std::string(reason)});
    }
    tick.addCommand(sourceNamed(tick, std::string(trimmed(text("source")))), payload);
  }

  [[nodiscard]] const csv::Cell& cell(const std::string& column) const {
    static const csv::Cell missing;
    const auto found = positions_.find(column);
    const bool isThere = found != positions_.end() && found->second < rows_.row().size();
    return isThere ? rows_.row()[found->second] : missing;
  }

  /// Returns a cell's text, without the apostrophe that stops a spreadsheet reading it as a
  /// formula.
  [[nodiscard]] std::string_view text(const std::string& column) const {
    const std::string_view whole = cell(column).text;
    return whole.substr(whole.starts_with('\'') && csv::needsGuard(whole) ? 1 : 0);
  }

  /// Our own writer quotes every text and nothing else, so in its rows `""` is an empty text and
  /// a bare `null` is none. A spreadsheet that saves the file drops that distinction.
  [[nodiscard]] bool quotesMarkText() const {
    return !namesAreQuoted_ && cell("source").isQuoted && !cell("tick").isQuoted;
  }

  [[nodiscard]] bool isGiven(const csv::FieldColumn& column, bool countsEmptyText) const {
    if (!trimmed(text(column.name)).empty()) return true;
    if (countsEmptyText && column.field->type.isPointer() && cell(column.name).isQuoted)
      return true;
    return std::ranges::any_of(column.children,
                               [&](const auto& child) { return isGiven(child, countsEmptyText); });
  }

  void writeObject(JsonWriter& json, const std::vector<csv::FieldColumn>& columns, bool isRoot) {
    json.beginObject();
    for (const csv::FieldColumn& column : columns) {
      const FieldType& field = *column.field;
      const bool isKind = isRoot && field.inUnion();
      const bool isNamedKind = isKind && field.name == trimmed(text("kind"));
      if (!isNamedKind && !isGiven(column, !isKind && quotesMarkText())) continue;
      json.key(field.name);
      if (!column.children.empty()) {
        writeObject(json, column.children, false);
      } else {
        writeCell(json, column.name, field);
      }
    }
    json.endObject();
  }

  void writeCell(JsonWriter& json, const std::string& column, const FieldType& field) {
    const ValueType type = field.type;
    const std::string_view value = type.is(TypeKind::Text) ? text(column) : trimmed(text(column));
    if (type.is(TypeKind::Text) || type.is(TypeKind::Data) || type.is(TypeKind::AnyPointer)) {
      const bool isNull =
          value == "null" && field.inUnion() && !cell(column).isQuoted && quotesMarkText();
      isNull ? json.null() : json.value(value);
    } else if (value.empty()) {
      type.isPointer() || type.is(TypeKind::Void) ? json.null() : json.raw("0");
    } else {
      const std::string spelled = respelled(value, column, type);
      // An enum may have a value named `inf`, and a float takes that word in quotes too.
      const bool isJson = !nonFiniteName(spelled) && document_.tryParse(spelled) != nullptr;
      isJson ? json.raw(spelled) : json.value(spelled);
    }
  }

  /// Rewrites a boolean or a number in JSON's spelling.
  std::string respelled(std::string_view value, const std::string& column, ValueType type) try {
    if (type.is(TypeKind::Bool)) {
      return value == "1" ? "true" : value == "0" ? "false" : toLower(value);
    }
    if (type.is(TypeKind::Float32) || type.is(TypeKind::Float64)) {
      numbers_.learnFrom(value);
      return numbers_.real(value);
    }
    const bool isInteger =
        !type.isList() && type.kind >= TypeKind::Int8 && type.kind <= TypeKind::UInt64;
    return isInteger ? numbers_.integer(value) : std::string(value);
  } catch (const Error& error) {
    throw error.at(column);
  }

  csv::RowReader rows_;
  csv::NumberReader numbers_;
  ValueParser values_;
  std::vector<std::string_view> kinds_;
  std::vector<csv::FieldColumn> fields_;
  std::vector<std::string> headings_;
  std::map<std::string, std::size_t> positions_;  // Each known column's position in a row.
  JsonDocument document_;
  bool namesArePadded_ = false;
  bool namesAreQuoted_ = false;
  bool hasRow_ = false;
  Tick rowTick_;
};

std::unique_ptr<RecordReader> readCsv(std::unique_ptr<BufferedInput> input,
                                      const ReadOptions& options) {
  if (!options.commandSchema || TypeTable::of(*options.commandSchema) == nullptr) {
    throw Error(ErrorCode::Unsupported, "a table does not say what type its cells have; give " +
                                            Message(Remedy::CommandSchema) +
                                            ", or use the text form");
  }
  return std::make_unique<CsvReader>(std::move(input), *options.commandSchema, options);
}

}  // namespace

Format csvFormat() {
  return {.name = "csv", .suffixes = {".csv"}, .read = readCsv, .write = writeWith<CsvTable>};
}

}  // namespace replay
