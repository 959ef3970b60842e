#include "convert/csv/csv_table.h"

#include <array>
#include <charconv>

#include "container/rollbacks.h"
#include "core/buffered_input.h"
#include "core/byte_order_mark.h"
#include "core/commands.h"
#include "core/json_number.h"
#include "core/text.h"
#include "core/value_json.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::size_t mostPendingBytes = 1 << 16;
constexpr std::size_t mostPlaceBytes = 16 * limits::mebibyte;
constexpr std::string_view wordLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// Returns the text of a number, which borrows from `room`.
std::string_view digitsIn(std::array<char, 32>& room, auto... number) {
  return {room.data(), std::to_chars(room.data(), room.data() + room.size(), number...).ptr};
}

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
  if (replay_) commas_.join(replay_->printed);
  replay_ = std::make_unique<Replay>(header, output_->name());
  Replay& replay = *replay_;
  replay.firstRow = rows_;
  replay.name = namesFiles_ ? file : output_->name();
  replay.file = file;
  if (const TypeTable* types = TypeTable::of(replay.schema)) replay.fields = csv::columnsOf(*types);
  placeColumns(replay.fields);
}

void CsvTable::placeColumns(std::vector<csv::FieldColumn>& fields) {
  for (csv::FieldColumn& field : fields) {
    if (field.children.empty()) field.position = columnOf(field.name);
    placeColumns(field.children);
  }
}

void CsvTable::abandonReplay() {
  if (replay_) abandoned_.emplace_back(replay_->firstRow, rows_);
  if (replay_) commas_.join(replay_->printed);
  replay_.reset();
}

void CsvTable::write(const TickRecord& record) try {
  Replay& replay = *replay_;
  replay.order.advanceTo(record.tick);
  replay.printed.follow(record);
  if (note_ && isPredicted(record) && !std::exchange(replay.isPredicted, true))
    note_(replay.name + ": " + describePredicted(record.tick) + "; the table does not mark them");
  replay.sources.insert(replay.sources.end(), record.joined.begin(), record.joined.end());
  for (; replay.clockTick < record.tick; ++replay.clockTick) replay.clock.pass({});
  if (!record.commands.empty()) writeRows(record);
  replay.clock.pass(record);
  ++replay.clockTick;
} catch (const Error& error) {
  if (error.code() == ErrorCode::Io) throw;
  throw error.at(record.tick).in(output_->name());
}

void CsvTable::finish() {
  if (replay_) commas_.join(replay_->printed);
  commas_.add(rows_ * names_.size());
  spool_.output->write(asBytes(pending_));
  pending_.clear();
  row_.clear();
  for (std::size_t column = 0; column < names_.size(); ++column) {
    const std::string& name = names_[column];
    const bool isWord = !name.empty() && name.find_first_not_of(wordLetters) == std::string::npos;
    isWord ? row_.addBare(column, name) : row_.addText(column, name);
  }
  row_.appendTo(pending_);
  pending_ += "\r\n";
  // Spreadsheets need a byte order mark to read UTF-8, but it trips scripts up. Plain ASCII goes
  // without.
  if (!row_.isAscii()) pending_.insert(0, byteOrderMark);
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

void CsvTable::writeRows(const TickRecord& record) {
  const Replay& replay = *replay_;
  std::array<std::array<char, 32>, 2> room{};
  const std::string_view tick = digitsIn(room[0], record.tick.value);
  const std::string_view seconds =
      replay.clock.isKnown() || record.microseconds
          ? digitsIn(room[1], secondsOf(replay.clock.now()), std::chars_format::fixed, 3)
          : "";
  for (std::size_t position = 0; position < record.commands.size(); ++position) {
    const Command& command = record.commands[position];
    const std::string* rejection = rejectionOf(record, position);
    std::size_t column = 0;
    row_.clear();
    if (namesFiles_) row_.addText(column++, replay.file);
    row_.addBare(column++, tick);
    row_.addBare(column++, seconds);
    row_.addText(column++, replay.sources.at(command.source));
    const Json* json = replay.schema.isJson() ? &document_.parse(asText(command.payload)) : nullptr;
    row_.addText(column++, json != nullptr ? replay.kindOf.ofParsed(*json)
                                           : replay_->kindOf(command.payload));
    rejection != nullptr ? row_.addText(column, *rejection) : row_.addBare(column, "");
    json != nullptr ? addMembers(*json, jsonCommand_) : addBinary(command.payload);
    spoolRow();
  }
}

/// In the scratch file, a row follows the number of its cells and that of its bytes.
void CsvTable::spoolRow() {
  constexpr std::size_t sizeBytes = sizeof(std::uint32_t);
  const std::size_t start = pending_.size();
  pending_.append(2 * sizeBytes, '\0');
  const std::size_t cells = row_.appendTo(pending_);
  auto* sizes = reinterpret_cast<std::uint8_t*>(&pending_[start]);
  storeLittle(sizes, static_cast<std::uint32_t>(cells));
  storeLittle(sizes + sizeBytes,
              static_cast<std::uint32_t>(pending_.size() - start - 2 * sizeBytes));
  ++rows_;
  flushIfFull(*spool_.output);
}

void CsvTable::addMembers(const Json& value, JsonPlace& place) {
  if (value.is(Json::Type::Object)) {
    for (const Json& member : value) {
      // Empty objects make places but no columns, so the limit on columns does not bound these.
      if (placeBytes_ > mostPlaceBytes) place.members.clear();
      JsonPlace* below = place.members.find(member.key());
      if (below == nullptr) {
        auto added = std::make_unique<JsonPlace>(JsonPlace{&place, std::string(member.key())});
        below = &place.members.add(member.key(), std::move(added));
        placeBytes_ += sizeof(JsonPlace) + 2 * member.key().size();
      }
      addMembers(member, *below);
    }
    return;
  }
  if (!place.column) place.column = columnOf(place.holder != nullptr ? place.name() : "command");
  const std::size_t column = *place.column;
  if (value.is(Json::Type::String)) {
    row_.addText(column, value.asString());
  } else if (value.is(Json::Type::Array)) {
    json_.clear();
    writeJson(json_, value);
    row_.addText(column, json_.text());
  } else {
    const std::string_view word = value.is(Json::Type::Null) ? "" : value.raw();
    row_.addBare(column, nonFiniteName(word).value_or(word));
  }
}

void CsvTable::addBinary(Bytes payload) {
  const TypeTable* types = TypeTable::of(replay_->schema);
  if (types == nullptr) return row_.addText(columnOf("command"), toBase64(payload));
  TypedCommand command{*types, wire::Reader(payload), payload.size()};
  addFields(command, command.reader.readStruct(command.reader.root()), types->root(),
            replay_->fields, 0);
}

void CsvTable::addFields(TypedCommand& command, wire::Struct holder, const StructType& type,
                         const std::vector<csv::FieldColumn>& columns, int depth) {
  const std::uint64_t active = activeMemberOf(holder, type, command.types);
  for (const csv::FieldColumn& column : columns) {
    const FieldType& field = *column.field;
    if (field.inUnion() && field.discriminant != active) continue;
    MessagePart part{.type = field.type, .depth = depth};
    if (field.type.is(TypeKind::Group)) {
      part.fields = holder;
    } else if (field.type.isPointer()) {
      part.pointer = holder.pointer(field.offset);
      ++part.depth;
      // The cell `null` shows a member of a union that is chosen, but has no value.
      if (wire::isNull(part.pointer) && (!field.inUnion() || !column.children.empty())) continue;
    } else {
      part.bits = holder.value(field.offset, field.type.bits()) ^ field.defaultBits;
    }
    if (column.children.empty()) {
      addPart(command, part, column.position);
    } else {
      addFields(command, part.fields ? holder : command.reader.readStruct(part.pointer),
                command.types.structs()[field.type.index], column.children, part.depth);
    }
  }
}

void CsvTable::addPart(TypedCommand& command, const MessagePart& part, std::size_t column) {
  json_.clear();
  writeExactPart(json_, command.types, command.reader, command.size, part);
  const std::string_view json = json_.text();
  command.printedSize += json.size();
  if (command.printedSize > limits::expansionOf(command.size)) wire::tooLarge();
  if (json.starts_with('"')) {
    const bool hasEscapes = json.find('\\') != std::string_view::npos;
    row_.addText(column,
                 hasEscapes ? document_.parse(json).asString() : json.substr(1, json.size() - 2));
  } else if (json.starts_with('[') || json.starts_with('{')) {
    row_.addText(column, json);
  } else {
    row_.addBare(column, json);
  }
}

std::size_t CsvTable::columnOf(std::string_view field) {
  if (const auto known = positions_.find(field); known != positions_.end()) return known->second;
  if (names_.size() == csv::mostColumns) {
    throw Error(ErrorCode::Unsupported,
                "the commands have more fields than a spreadsheet has columns; use the text form");
  }
  const std::string name(field);
  names_.push_back(namesFiles_ ? csv::besideFileColumn(name) : name);
  return positions_[name] = names_.size() - 1;
}

void CsvTable::flushIfFull(Output& output) {
  if (pending_.size() < mostPendingBytes) return;
  if (&output != output_.get()) replay_->printed.add(pending_.size());
  output.write(asBytes(pending_));
  pending_.clear();
}

}  // namespace replay
