#include "convert/table/command_table.h"

#include <bit>

#include "container/game_time.h"
#include "convert/csv/columns.h"
#include "core/commands.h"
#include "core/four_letters.h"
#include "core/json_number.h"
#include "core/kind_finder.h"
#include "core/value_json.h"
#include "edit/field_value.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::array<std::pair<const char*, TypeKind>, 6> fixedColumns = {
    {{"file", TypeKind::Text},
     {"tick", TypeKind::Int64},
     {"seconds", TypeKind::Float64},
     {"source", TypeKind::Text},
     {"kind", TypeKind::Text},
     {"rejected", TypeKind::Text}}};

std::uint64_t widened(std::uint64_t bits, ValueType type) {
  if (type.kind == TypeKind::Float32)
    return std::bit_cast<std::uint64_t, double>(
        std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (type.kind < TypeKind::Int8 || type.kind > TypeKind::Int64) return bits;
  const unsigned unused = 64 - type.bits();
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(bits << unused) >> unused);
}

}  // namespace

/// Spreads the payloads of one replay over the table's columns.
class FieldSpreader {
 public:
  FieldSpreader(CommandTable& table, Schema schema)
      : table_(table), schema_(std::move(schema)), types_(TypeTable::of(schema_)) {
    if (types_ != nullptr) nodes_ = nodesFor(csv::columnsOf(*types_), types_->root(), {});
  }

  void add(std::uint32_t row, Bytes payload) {
    row_ = row;
    payload_ = payload;
    if (types_ != nullptr) {
      wire::Reader reader(payload);
      addStruct(reader, reader.readStruct(reader.root()), nodes_);
    } else if (schema_ == Schema::json()) {
      addJson(document_.parse(asText(payload)), "");
    } else {
      table_.columnNamed("command").addText(row, TypeKind::Data, asText(payload));
    }
  }

 private:
  struct Node {
    const StructType* holder;
    const FieldType* field;
    std::vector<std::string_view> path;
    Column* column = nullptr;
    Column* letters = nullptr;  // For an id that may spell four letters.
    std::vector<Node> children;
  };

  Column& fieldColumn(const std::string& name) {
    return table_.columnNamed(csv::besideFileColumn(name));
  }

  std::vector<Node> nodesFor(const std::vector<csv::FieldColumn>& columns, const StructType& holder,
                             const std::vector<std::string_view>& path) {
    std::vector<Node> nodes;
    for (const csv::FieldColumn& column : columns) {
      const FieldType& field = *column.field;
      // A member that holds nothing says no more than the column `kind` does.
      if (field.type.is(TypeKind::Void) && (&holder == types_->kindUnion() || !field.inUnion()))
        continue;
      Node& node = nodes.emplace_back(Node{&holder, &field, path});
      node.path.push_back(field.name);
      if (!column.children.empty()) {
        node.children = nodesFor(column.children, types_->structs()[field.type.index], node.path);
        continue;
      }
      node.column = &fieldColumn(column.name);
      if (isFourLetterId(*types_, field)) node.letters = &fieldColumn(column.name + "Text");
    }
    return nodes;
  }

  void addStruct(wire::Reader& reader, wire::Struct value, const std::vector<Node>& nodes) {
    if (nodes.empty()) return;
    const std::uint64_t active = value.value(nodes.front().holder->discriminantOffset, 16);
    for (const Node& node : nodes) {
      const FieldType& field = *node.field;
      if (field.inUnion() && field.discriminant != active) continue;
      if (field.type.is(TypeKind::Group)) {
        addStruct(reader, value, node.children);
      } else if (!field.type.isPointer()) {
        addScalar(node, value.value(field.offset, field.type.bits()) ^ field.defaultBits);
      } else if (wire::isNull(value.pointer(field.offset)) && !field.defaultMessage.empty()) {
        wire::Reader ofDefault(field.defaultMessage);
        addPointer(ofDefault, ofDefault.root(), node);
      } else {
        addPointer(reader, value.pointer(field.offset), node);
      }
    }
  }

  void addScalar(const Node& node, std::uint64_t bits) {
    const ValueType type = node.field->type;
    if (type.kind == TypeKind::Void) return node.column->addNumber(row_, TypeKind::Bool, 1);
    if (type.kind == TypeKind::Enum) {
      const std::vector<std::string>& names = types_->enums()[type.index].names;
      return node.column->addText(row_, TypeKind::Text,
                                  bits < names.size() ? names[bits] : std::to_string(bits));
    }
    node.column->addNumber(row_, type.kind, widened(bits, type));
    if (const auto letters = node.letters != nullptr ? lettersOf(bits) : std::nullopt)
      node.letters->addText(row_, TypeKind::Text, *letters);
  }

  void addPointer(wire::Reader& reader, wire::Pointer pointer, const Node& node) {
    const ValueType type = node.field->type;
    if (node.column == nullptr) return addStruct(reader, reader.readStruct(pointer), node.children);
    if (type.is(TypeKind::Text))
      return node.column->addText(row_, type.kind, reader.readText(pointer));
    if (type.is(TypeKind::Data))
      return node.column->addText(row_, type.kind, asText(reader.readData(pointer)));
    if (type.listDepth == 1 && type.kind >= TypeKind::Bool && type.kind <= TypeKind::Float64) {
      const ValueType element = type.element();
      const wire::List list = reader.readList(pointer, wire::elementSizeOf(element));
      numbers_.clear();
      for (std::size_t index = 0; index < list.count; ++index)
        numbers_.push_back(
            widened(wire::loadBits(list.first.start, index, element.bits()), element));
      return node.column->addNumbers(row_, type.kind, numbers_);
    }
    text_.clear();
    writeValue(text_, schema_, payload_, JsonStyle::Filled);
    const Json* json = &document_.parse(text_.text());
    for (const std::string_view name : node.path) json = json != nullptr ? json->find(name) : json;
    if (json != nullptr) node.column->addText(row_, Column::json, json->raw());
  }

  void addJson(const Json& value, const std::string& name) {
    if (value.is(Json::Type::Object)) {
      for (const Json& member : value) addJson(member, csv::columnName(name, member.key()));
      return;
    }
    if (value.is(Json::Type::Null)) return;
    Column& column = fieldColumn(name.empty() ? "command" : name);
    // Two keys can give one name, as "a.b" and "b" inside "a" do. The later one counts.
    column.removeRowsFrom(row_);
    if (value.is(Json::Type::Bool))
      return column.addNumber(row_, TypeKind::Bool, value.asBool() ? 1 : 0);
    if (value.is(Json::Type::String)) return column.addText(row_, TypeKind::Text, value.asString());
    if (!value.is(Json::Type::Number)) return column.addText(row_, Column::json, value.raw());
    const FieldValue read = FieldValue::of(value);
    const ExactNumber& number = read.number;
    if (isWrittenWhole(value.raw()) && std::abs(number.rounded) < 0x1p63)
      return column.addNumber(row_, TypeKind::Int64, number.to<std::uint64_t>());
    // A double would round a longer integer.
    if (number.rest != 0 || !read.text.empty())
      return column.addText(row_, Column::json, value.raw());
    column.addNumber(row_, TypeKind::Float64, std::bit_cast<std::uint64_t>(number.rounded));
  }

  CommandTable& table_;
  Schema schema_;
  const TypeTable* types_;
  std::vector<Node> nodes_;
  std::uint32_t row_ = 0;
  Bytes payload_;
  std::vector<std::uint64_t> numbers_;
  JsonWriter text_;
  JsonDocument document_;
};

CommandTable::CommandTable() {
  for (const auto& [name, type] : fixedColumns) columnNamed(name).type = type;
}

Column& CommandTable::columnNamed(const std::string& name) {
  Column*& column = byName_[name];
  if (column != nullptr) return *column;
  if (columns_.size() == csv::mostColumns) {
    throw Error(ErrorCode::Limit, "the commands have over 16,384 fields; read them one by one");
  }
  column = &columns_.emplace_back();
  column->name = name;
  return *column;
}

void CommandTable::add(const std::string& file, RecordReader& reader) {
  const std::uint32_t before = rows_;
  try {
    addAll(file, reader);
  } catch (const Error&) {
    rows_ = before;
    for (Column& column : columns_) column.removeRowsFrom(before);
    throw;
  }
}

void CommandTable::addAll(const std::string& file, RecordReader& reader) {
  const Schema& schema = reader.header().model.commandSchema;
  FieldSpreader fields(*this, schema);
  KindFinder kindOf(schema);
  GameClock clock(reader.header());
  Column& files = columnNamed("file");
  Column& ticks = columnNamed("tick");
  Column& seconds = columnNamed("seconds");
  Column& sources = columnNamed("source");
  Column& kinds = columnNamed("kind");
  Column& rejections = columnNamed("rejected");
  while (const TickRecord* record = reader.next()) {
    const double time = secondsOf(clock.now());
    clock.pass(*record);
    for (std::size_t position = 0; position < record->commands.size(); ++position, ++rows_) {
      if (rows_ == UINT32_MAX)
        throw Error(ErrorCode::Limit, "there are too many commands; read fewer");
      const Command& command = record->commands[position];
      files.addText(rows_, TypeKind::Text, file);
      ticks.addNumber(rows_, TypeKind::Int64, record->tick.value);
      if (clock.isKnown() || record->microseconds)
        seconds.addNumber(rows_, TypeKind::Float64, std::bit_cast<std::uint64_t>(time));
      sources.addText(rows_, TypeKind::Text, reader.sources()[command.source]);
      kinds.addText(rows_, TypeKind::Text, kindOf(command.payload));
      if (const std::string* reason = rejectionOf(*record, position))
        rejections.addText(rows_, TypeKind::Text, *reason);
      fields.add(rows_, command.payload);
    }
  }
}

std::vector<const Column*> CommandTable::columns() const {
  std::vector<const Column*> used;
  for (const Column& column : columns_) {
    if (used.size() < fixedColumns.size() || !column.rows.empty()) used.push_back(&column);
  }
  return used;
}

}  // namespace replay
