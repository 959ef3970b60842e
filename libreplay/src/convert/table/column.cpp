#include "convert/table/column.h"

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "core/json_writer.h"
#include "core/text.h"

namespace replay {
namespace {

bool isInteger(TypeKind kind) { return kind >= TypeKind::Int8 && kind <= TypeKind::UInt64; }
bool isFloat(TypeKind kind) { return kind == TypeKind::Float32 || kind == TypeKind::Float64; }
bool isText(TypeKind kind) { return kind >= TypeKind::Text; }

std::uint64_t asFloat(TypeKind kind, std::uint64_t bits) {
  if (isFloat(kind)) return bits;
  return std::bit_cast<std::uint64_t>(kind == TypeKind::UInt64
                                          ? static_cast<double>(bits)
                                          : static_cast<double>(static_cast<std::int64_t>(bits)));
}

std::string numbersAsJson(TypeKind kind, std::span<const std::uint64_t> numbers, bool isList) {
  JsonWriter out;
  if (isList) out.beginArray();
  for (const std::uint64_t bits : numbers) {
    if (isFloat(kind)) {
      const auto real = std::bit_cast<double>(bits);
      std::isfinite(real) ? out.real(real) : out.null();
    } else if (kind == TypeKind::Bool) {
      out.value(bits != 0);
    } else {
      kind == TypeKind::UInt64 ? out.value(bits) : out.value(static_cast<std::int64_t>(bits));
    }
  }
  return isList ? out.endArray().text() : out.text();
}

std::string textAsJson(TypeKind kind, std::string_view content) {
  JsonWriter out;
  return (kind == TypeKind::Data ? out.base64(asBytes(content)) : out.value(content)).text();
}

}  // namespace

void Column::addNumber(std::uint32_t row, TypeKind kind, std::uint64_t bits) {
  if (kind != type || isList) {
    makeRoomFor(kind, false);
    if (type == json) return pushText(row, numbersAsJson(kind, {&bits, 1}, false));
    if (isFloat(type)) bits = asFloat(kind, bits);
  }
  rows.push_back(row);
  values.push_back(bits);
}

void Column::addNumbers(std::uint32_t row, TypeKind kind, std::span<const std::uint64_t> list) {
  if (kind != type || !isList) makeRoomFor(kind, true);
  if (type == json) return pushText(row, numbersAsJson(kind, list, true));
  rows.push_back(row);
  values.push_back(list.size());
  items.insert(items.end(), list.begin(), list.end());
}

void Column::addText(std::uint32_t row, TypeKind kind, std::string_view content) {
  if (kind != type) makeRoomFor(kind, false);
  if (kind != type) return pushText(row, textAsJson(kind, content));
  // A file's name and a kind mostly repeat, and comparing is much quicker than looking up.
  if (!values.empty() && content == textAt(values.back())) {
    rows.push_back(row);
    return values.push_back(values.back());
  }
  if (kind == TypeKind::Text && !isUtf8(content)) return pushText(row, printable(content));
  pushText(row, content);
}

void Column::pushText(std::uint32_t row, std::string_view content) {
  auto found = positions_.find(content);
  if (found == positions_.end()) {
    found = positions_.emplace(content, textEnds.size()).first;
    textEnds.push_back(text.append(content).size());
  }
  rows.push_back(row);
  values.push_back(found->second);
}

std::string_view Column::textAt(std::uint64_t position) const {
  const std::uint64_t start = position == 0 ? 0 : textEnds[position - 1];
  return std::string_view(text).substr(start, textEnds[position] - start);
}

void Column::makeRoomFor(TypeKind kind, bool asList) {
  const auto isNumber = [](TypeKind each) { return isInteger(each) || isFloat(each); };
  const bool areNumbers = !isList && !asList && isNumber(type) && isNumber(kind);
  if (type == TypeKind::Void) {
    type = kind;
    isList = asList;
  } else if (areNumbers && (isFloat(type) || isFloat(kind))) {
    if (!isFloat(type)) {
      for (std::uint64_t& bits : values) bits = asFloat(type, bits);
    }
    type = TypeKind::Float64;
  } else if (areNumbers && type != TypeKind::UInt64 && kind != TypeKind::UInt64) {
    type = TypeKind::Int64;
  } else if (type != json) {
    becomeJson();
  }
}

void Column::becomeJson() {
  Column old = std::exchange(*this, Column());
  name = std::move(old.name);
  type = json;
  std::span<const std::uint64_t> itemsLeft = old.items;
  for (std::size_t index = 0; index < old.rows.size(); ++index) {
    const std::uint64_t value = old.values[index];
    if (isText(old.type)) {
      pushText(old.rows[index], textAsJson(old.type, old.textAt(value)));
    } else if (old.isList) {
      pushText(old.rows[index], numbersAsJson(old.type, itemsLeft.first(value), true));
      itemsLeft = itemsLeft.subspan(value);
    } else {
      pushText(old.rows[index], numbersAsJson(old.type, {&value, 1}, false));
    }
  }
}

void Column::removeRowsFrom(std::uint32_t row) {
  for (; !rows.empty() && rows.back() >= row; rows.pop_back(), values.pop_back()) {
    if (isList) items.resize(items.size() - values.back());
  }
}

const char* Column::typeName() const {
  constexpr std::array names = {"text",  "bool",   "int8",   "int16",  "int32",   "int64",
                                "uint8", "uint16", "uint32", "uint64", "float32", "float64",
                                "text",  "text",   "bytes",  "json"};
  return names.at(static_cast<std::size_t>(type));
}

}  // namespace replay
