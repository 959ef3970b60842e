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
#include "core/name_index.h"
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

std::vector<std::string> inLowerCase(std::vector<std::string> names) {
  for (std::string& name : names) name = toLower(name);
  return names;
}

/// Reads one row ahead: a tick is over only once a row of a later one has been seen.
class CsvReader final : public Importer {
 public:
  CsvReader(std::unique_ptr<BufferedInput> input, const Schema& schema, const ReadOptions& options)
      : Importer(std::move(input)),
        rows_(*input_, lineNumber_),
        values_(schema),
        kindOf_(schema),
        kinds_(kindsOf(schema)),
        fields_(csv::columnsOf(*TypeTable::of(schema))) {
    header_.model = {.tickRate = {0, 1}, .commandSchema = schema};
    onLine([&] {
      readColumnNames();
      skipUnknownColumns(options);
      placeColumns(fields_);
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
    const std::vector<std::string> lowered = inLowerCase(known);
    const NameIndex exactNames(known);
    const NameIndex lowerNames(lowered);
    for (const csv::Cell& heading : rows_.row()) {
      const std::string& typed = headings_.emplace_back(trimmed(heading.text));
      std::optional<std::size_t> found = exactNames.find(typed);
      if (!found) found = lowerNames.find(toLower(typed));
      if (found && !positions_.emplace(known[*found], headings_.size() - 1).second) {
        refuse(fmt::format("the column \"{}\" is there twice; keep one", typed));
      }
    }
    at_ = {positionOf("tick"), positionOf("seconds"), positionOf("source"), positionOf("kind"),
           positionOf("rejected")};
  }

  [[nodiscard]] std::size_t positionOf(const std::string& column) const {
    const auto found = positions_.find(column);
    return found != positions_.end() ? found->second : SIZE_MAX;
  }

  void placeColumns(std::vector<csv::FieldColumn>& columns) const {
    for (csv::FieldColumn& column : columns) {
      column.position = positionOf(column.name);
      placeColumns(column.children);
    }
  }

  /// Skips unknown columns, such as remarks. A column that looks like a misspelt field is refused
  /// instead, because skipping it would lose its values.
  void skipUnknownColumns(const ReadOptions& options) const {
    const std::vector<std::string> known = knownColumns();
    const std::vector<std::string_view> all(known.begin(), known.end());
    std::vector<std::string_view> absent = all;
    std::erase_if(absent, [&](auto name) { return positions_.contains(std::string(name)); });
    const std::vector<std::string> lowered = inLowerCase(known);
    const NameIndex lowerNames(lowered);
    for (const std::string& heading : headings_) {
      const std::string lower = toLower(heading);
      if (heading.empty() || lowerNames.contains(lower)) continue;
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
    numbers_.learnFrom(trimmed(text(at_.seconds)));
    const Tick tick = readTickCell();
    if (tick < rowTick_) {
      refuse(fmt::format("tick {} is out of order, after {}; sort the rows by tick", tick.value,
                         rowTick_.value));
    }
    expectTicksUpTo(tick);
    rowTick_ = tick;
  }

  /// Trims unquoted cells if the file seems to pad its cells with spaces. Otherwise the spaces are
  /// part of the text.
  void dropPadding() {
    if (!namesArePadded_ && !isPadded(cell(at_.tick)) && !isPadded(cell(at_.source))) return;
    for (csv::Cell& each : rows_.row()) {
      if (!each.isQuoted) each.text = std::string(trimmed(each.text));
    }
  }

  Tick readTickCell() try {
    const std::string number = numbers_.integer(trimmed(text(at_.tick)));
    const auto plain = parseDecimal<std::int64_t>(number);
    if (plain && *plain >= 0 && *plain < limits::ticks) return {*plain};
    return {document_.parse(JsonWriter().value(number).text()).asSigned(0, limits::ticks - 1)};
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
    json_.clear();
    writeObject(json_, fields_, true);
    const std::string_view kind = trimmed(text(at_.kind));
    if (!kind.empty() && std::ranges::find(kinds_, kind) == kinds_.end()) {
      refuse(fmt::format("there is no kind \"{}\"; {}", kind, suggestName(kind, kinds_)));
    }
    const Bytes payload = values_.parse(document_.parse(json_.text()));
    if (!kind.empty() && kindOf_(payload) != kind) {
      refuse(fmt::format("its fields are not those of a \"{}\"; clear them, or change the kind",
                         kind));
    }
    if (const std::string_view reason = trimmed(text(at_.rejected)); !reason.empty()) {
      tick.rejections.push_back(
          {static_cast<std::uint32_t>(tick.commandCount()), std::string(reason)});
    }
    tick.addCommand(sourceNamed(tick, std::string(trimmed(text(at_.source)))), payload);
  }

  [[nodiscard]] const csv::Cell& cell(std::size_t position) const {
    static const csv::Cell missing;
    return position < rows_.row().size() ? rows_.row()[position] : missing;
  }

  /// Returns a cell's text, without the apostrophe that stops a spreadsheet reading it as a
  /// formula.
  [[nodiscard]] std::string_view text(std::size_t position) const {
    const std::string_view whole = cell(position).text;
    return whole.substr(whole.starts_with('\'') && csv::needsGuard(whole) ? 1 : 0);
  }

  /// Our own writer quotes every text and nothing else, so in its rows `""` is an empty text and
  /// a bare `null` is none. A spreadsheet that saves the file drops that distinction.
  [[nodiscard]] bool quotesMarkText() const {
    return !namesAreQuoted_ && cell(at_.source).isQuoted && !cell(at_.tick).isQuoted;
  }

  [[nodiscard]] bool isGiven(const csv::FieldColumn& column, bool countsEmptyText) const {
    const csv::Cell& own = cell(column.position);
    if (!own.text.empty() && !trimmed(text(column.position)).empty()) return true;
    if (countsEmptyText && column.field->type.isPointer() && own.isQuoted) return true;
    return std::ranges::any_of(column.children,
                               [&](const auto& child) { return isGiven(child, countsEmptyText); });
  }

  void writeObject(JsonWriter& json, const std::vector<csv::FieldColumn>& columns, bool isRoot) {
    const std::string_view kind = trimmed(text(at_.kind));
    json.beginObject();
    for (const csv::FieldColumn& column : columns) {
      const FieldType& field = *column.field;
      const bool isKind = isRoot && field.inUnion();
      const bool isNamedKind = isKind && field.name == kind;
      if (!isNamedKind && !isGiven(column, !isKind && quotesMarkText())) continue;
      json.key(field.name);
      if (!column.children.empty()) {
        writeObject(json, column.children, false);
      } else {
        writeCell(json, column);
      }
    }
    json.endObject();
  }

  void writeCell(JsonWriter& json, const csv::FieldColumn& column) {
    const FieldType& field = *column.field;
    const std::string_view whole = text(column.position);
    const ValueType type = field.type;
    const std::string_view value = type.is(TypeKind::Text) ? whole : trimmed(whole);
    if (type.is(TypeKind::Text) || type.is(TypeKind::Data) || type.is(TypeKind::AnyPointer)) {
      const bool isNull =
          value == "null" && field.inUnion() && !cell(column.position).isQuoted && quotesMarkText();
      isNull ? json.null() : json.value(value);
    } else if (value.empty()) {
      type.isPointer() || type.is(TypeKind::Void) ? json.null() : json.raw("0");
    } else {
      const std::string spelled = respelled(value, column.name, type);
      isJson(spelled) ? json.raw(spelled) : json.value(spelled);
    }
  }

  bool isJson(std::string_view text) {
    if (isJsonNumber(text) || text == "true" || text == "false" || text == "null") return true;
    // An enum's value is told by its first letter, since a parse that fails is slow.
    if (!text.empty() && text.front() >= 'a' && text.front() <= 'z') return false;
    // A float takes a word such as Infinity in quotes.
    return !nonFiniteName(text) && document_.tryParse(text) != nullptr;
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
  KindFinder kindOf_;
  std::vector<std::string_view> kinds_;
  std::vector<csv::FieldColumn> fields_;
  std::vector<std::string> headings_;
  std::map<std::string, std::size_t> positions_;  // Each known column's position in a row.
  struct {
    std::size_t tick, seconds, source, kind, rejected;
  } at_{};  // The positions of the fixed columns.
  JsonWriter json_;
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
