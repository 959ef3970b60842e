#include <fmt/format.h>

#include <unordered_map>

#include "container/game_time.h"
#include "container/tick_order.h"
#include "convert/csv/columns.h"
#include "convert/csv/csv.h"
#include "core/byte_order_mark.h"
#include "core/commands.h"
#include "core/kind_finder.h"
#include "core/text.h"
#include "core/value_json.h"
#include "os/file.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::size_t flushBytes = 1 << 16;

/// Holds the rows in a scratch file until the end, because even the last JSON command may add a
/// column.
class CsvWriter final : public RecordWriter {
 public:
  CsvWriter(std::unique_ptr<Output> output, const Header& header)
      : output_(std::move(output)),
        spool_(output_->name()),
        schema_(header.model.commandSchema),
        kindOf_(schema_),
        sources_(header.sources),
        order_(output_->name(), header.firstTick),
        clock_(header),
        clockTick_(header.firstTick),
        names_(csv::fixedColumns.begin(), csv::fixedColumns.end()) {
    if (const TypeTable* types = TypeTable::of(schema_))
      csv::listNames(csv::columnsOf(*types), names_);
    for (const std::string& name : names_) positions_.emplace(name, positions_.size());
  }

  void write(const TickRecord& record) override try {
    order_.advanceTo(record.tick);
    sources_.insert(sources_.end(), record.joined.begin(), record.joined.end());
    for (; clockTick_ < record.tick; ++clockTick_) clock_.pass({});
    for (std::size_t position = 0; position < record.commands.size(); ++position) {
      writeRow(record, position);
    }
    clock_.pass(record);
    ++clockTick_;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::Io) throw;
    throw error.at(fmt::format("{}: tick {}", output_->name(), record.tick.value));
  }

  void finish(const Ending& /*ending*/) override {
    spool_.output->write(asBytes(pending_));
    pending_.clear();
    for (const std::string& name : names_) {
      const bool isWord = !name.empty() && name.find_first_not_of(wordLetters) == std::string::npos;
      pending_ += (pending_.empty() ? "" : ",") + (isWord ? name : textCell(name));
    }
    pending_ += "\r\n";
    // Spreadsheets need a byte order mark to read UTF-8, but it trips scripts up. Plain ASCII goes
    // without.
    if (!isAscii_) pending_.insert(0, byteOrderMark);
    BufferedInput rows(std::move(spool_.input));
    for (Bytes sizes; !(sizes = rows.take(2 * sizeof(std::uint32_t))).empty();) {
      const std::size_t missing = names_.size() - loadLittle<std::uint32_t>(sizes.data());
      const Bytes row = rows.take(loadLittle<std::uint32_t>(&sizes[sizeof(std::uint32_t)]));
      pending_.append(asText(row)).append(missing, ',').append("\r\n");
      flushIfFull(*output_);
    }
    output_->write(asBytes(pending_));
    output_->commit();
  }

 private:
  static constexpr std::string_view wordLetters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

  void writeRow(const TickRecord& record, std::size_t position) {
    const Command& command = record.commands[position];
    const std::string* rejection = rejectionOf(record, position);
    const bool isTimed = clock_.isKnown() || record.microseconds;
    cells_ = {
        std::to_string(record.tick.value),
        isTimed ? fmt::format("{:.3f}", std::chrono::duration<double>(clock_.now()).count()) : "",
        textCell(sources_.at(command.source)), textCell(kindOf_(command.payload)),
        rejection != nullptr ? textCell(*rejection) : ""};
    json_.clear();
    writeValue(json_, schema_, command.payload);
    fillCells(document_.parse(json_.text()), "");

    std::string row;
    for (const std::string& cell : cells_) row.append(cell).append(",");
    row.pop_back();
    for (const auto size : {cells_.size(), row.size()}) {
      const auto narrow = static_cast<std::uint32_t>(size);
      pending_.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
    }
    pending_ += row;
    flushIfFull(*spool_.output);
  }

  void fillCells(const Json& value, const std::string& name) {
    const bool isTyped = schema_.encoding() == Schema::Encoding::Struct;
    const bool hasColumn = isTyped ? positions_.contains(name) : !value.is(Json::Type::Object);
    if (!hasColumn) {
      for (const Json& member : value) fillCells(member, csv::columnName(name, member.key()));
      return;
    }
    std::string& cell = cellOf(name.empty() ? "command" : name);
    if (value.is(Json::Type::Null)) {
      // A member of a union that is chosen, but has no value.
      cell = isTyped ? "null" : "";
    } else if (value.is(Json::Type::Number) || value.is(Json::Type::Bool)) {
      cell = value.raw();
    } else {
      cell = textCell(value.is(Json::Type::String) ? value.asString() : value.raw());
    }
  }

  std::string& cellOf(const std::string& name) {
    const auto [column, isNew] = positions_.emplace(name, names_.size());
    if (isNew) names_.push_back(name);
    if (names_.size() > csv::mostColumns) {
      throw Error(
          ErrorCode::Unsupported,
          "the commands have more fields than a spreadsheet has columns; use the text form");
    }
    cells_.resize(std::max(cells_.size(), column->second + 1));
    return cells_[column->second];
  }

  std::string textCell(std::string_view text) {
    std::string cell = csv::needsGuard(text) ? "\"'" : "\"";
    while (!text.empty()) {
      const std::size_t plain = std::min(text.find_first_of("\"\n\t"), text.size());
      cell += printable(text.substr(0, plain));
      if (plain < text.size()) cell.append(text[plain] == '"' ? 2 : 1, text[plain]);
      text.remove_prefix(std::min(plain + 1, text.size()));
    }
    isAscii_ = isAscii_ && std::ranges::none_of(cell, [](char byte) { return (byte & 0x80) != 0; });
    return cell += '"';
  }

  void flushIfFull(Output& output) {
    if (pending_.size() < flushBytes) return;
    output.write(asBytes(pending_));
    pending_.clear();
  }

  std::unique_ptr<Output> output_;
  os::ScratchFile spool_;
  Schema schema_;
  KindFinder kindOf_;
  std::vector<std::string> sources_;
  TickOrder order_;
  GameClock clock_;
  Tick clockTick_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::string> cells_;
  JsonWriter json_;
  JsonDocument document_;
  std::string pending_;
  bool isAscii_ = true;
};

}  // namespace

Format csvFormat() {
  return {.name = "csv", .suffixes = {".csv"}, .read = readCsv, .write = writeWith<CsvWriter>};
}

}  // namespace replay
