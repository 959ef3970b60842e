#include "convert/csv/csv_table.h"

#include <fmt/format.h>

#include "container/rollbacks.h"
#include "convert/csv/columns.h"
#include "core/buffered_input.h"
#include "core/byte_order_mark.h"
#include "core/commands.h"
#include "core/text.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::size_t mostPendingBytes = 1 << 16;
constexpr std::string_view wordLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

}  // namespace

CsvTable::Replay::Replay(const Header& header, const std::string& outputName)
    : schema(header.model.commandSchema),
      kindOf(schema),
      sources(header.sources),
      order(outputName, header.firstTick),
      clock(header),
      clockTick(header.firstTick) {}

CsvTable::CsvTable(std::unique_ptr<Output> output, bool namesFiles,
                   std::function<void(const std::string&)> note)
    : output_(std::move(output)),
      namesFiles_(namesFiles),
      note_(std::move(note)),
      spool_(output_->name()),
      names_(csv::fixedColumns.begin(), csv::fixedColumns.end()) {
  if (namesFiles) names_.insert(names_.begin(), "file");
}

void CsvTable::begin(const Header& header, const std::string& file) {
  replay_ = std::make_unique<Replay>(header, output_->name());
  Replay& replay = *replay_;
  replay.firstRow = rows_;
  replay.name = namesFiles_ ? file : output_->name();
  replay.fileCell = textCell(file);
  std::vector<std::string> fields;
  if (const TypeTable* types = TypeTable::of(replay.schema))
    csv::listNames(csv::columnsOf(*types), fields);
  for (const std::string& field : fields) columnOf(*replay.typedColumns.insert(field).first);
}

void CsvTable::abandonReplay() {
  if (replay_) abandoned_.emplace_back(replay_->firstRow, rows_);
  replay_.reset();
}

void CsvTable::write(const TickRecord& record) try {
  Replay& replay = *replay_;
  replay.order.advanceTo(record.tick);
  if (note_ && isPredicted(record) && !std::exchange(replay.isPredicted, true))
    note_(replay.name + ": " + describePredicted(record.tick) + "; the table does not mark them");
  replay.sources.insert(replay.sources.end(), record.joined.begin(), record.joined.end());
  for (; replay.clockTick < record.tick; ++replay.clockTick) replay.clock.pass({});
  for (std::size_t position = 0; position < record.commands.size(); ++position) {
    writeRow(record, position);
  }
  replay.clock.pass(record);
  ++replay.clockTick;
} catch (const Error& error) {
  if (error.code() == ErrorCode::Io) throw;
  throw error.at(record.tick).in(output_->name());
}

void CsvTable::finish() {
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
  auto skipped = abandoned_.begin();
  for (std::uint64_t index = 0; index < rows_; ++index) {
    const Bytes sizes = rows.take(2 * sizeof(std::uint32_t));
    const std::size_t missing = names_.size() - loadLittle<std::uint32_t>(sizes.data());
    const Bytes row = rows.take(loadLittle<std::uint32_t>(&sizes[sizeof(std::uint32_t)]));
    while (skipped != abandoned_.end() && skipped->second <= index) ++skipped;
    if (skipped != abandoned_.end() && skipped->first <= index) continue;
    pending_.append(asText(row)).append(missing, ',').append("\r\n");
    flushIfFull(*output_);
  }
  output_->write(asBytes(pending_));
  output_->commit();
}

void CsvTable::writeRow(const TickRecord& record, std::size_t position) {
  Replay& replay = *replay_;
  const Command& command = record.commands[position];
  const std::string* rejection = rejectionOf(record, position);
  const bool isTimed = replay.clock.isKnown() || record.microseconds;
  const double seconds = secondsOf(replay.clock.now());
  cells_ = {std::to_string(record.tick.value), isTimed ? fmt::format("{:.3f}", seconds) : "",
            textCell(replay.sources.at(command.source)), textCell(replay.kindOf(command.payload)),
            rejection != nullptr ? textCell(*rejection) : ""};
  if (namesFiles_) cells_.insert(cells_.begin(), replay.fileCell);
  json_.clear();
  writeValue(json_, replay.schema, command.payload);
  fillCells(document_.parse(json_.text()), "");

  std::string row;
  for (const std::string& cell : cells_) row.append(cell).append(",");
  row.pop_back();
  for (const auto size : {cells_.size(), row.size()}) {
    const auto narrow = static_cast<std::uint32_t>(size);
    pending_.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
  }
  pending_ += row;
  ++rows_;
  flushIfFull(*spool_.output);
}

void CsvTable::fillCells(const Json& value, const std::string& name) {
  const Replay& replay = *replay_;
  const bool isTyped = replay.schema.encoding() == Schema::Encoding::Struct;
  const bool hasColumn =
      isTyped ? replay.typedColumns.contains(name) : !value.is(Json::Type::Object);
  if (!hasColumn) {
    for (const Json& member : value) fillCells(member, csv::columnName(name, member.key()));
    return;
  }
  const std::size_t column = columnOf(name.empty() ? "command" : name);
  cells_.resize(std::max(cells_.size(), column + 1));
  std::string& cell = cells_[column];
  if (value.is(Json::Type::Null)) {
    // A member of a union that is chosen, but has no value.
    cell = isTyped ? "null" : "";
  } else if (value.is(Json::Type::Number) || value.is(Json::Type::Bool)) {
    cell = value.raw();
  } else {
    cell = textCell(value.is(Json::Type::String) ? value.asString() : value.raw());
  }
}

std::size_t CsvTable::columnOf(const std::string& field) {
  if (const auto known = positions_.find(field); known != positions_.end()) return known->second;
  if (names_.size() == csv::mostColumns) {
    throw Error(ErrorCode::Unsupported,
                "the commands have more fields than a spreadsheet has columns; use the text form");
  }
  names_.push_back(namesFiles_ ? csv::besideFileColumn(field) : field);
  return positions_[field] = names_.size() - 1;
}

std::string CsvTable::textCell(std::string_view text) {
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

void CsvTable::flushIfFull(Output& output) {
  if (pending_.size() < mostPendingBytes) return;
  output.write(asBytes(pending_));
  pending_.clear();
}

}  // namespace replay
