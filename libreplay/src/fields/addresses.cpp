#include "fields/addresses.h"

#include <algorithm>

#include "core/packed.h"
#include "fields/rows.h"

namespace replay {
namespace {

std::string printPacked(packed::Kind kind, Bytes bytes) {
  const packed::Types noTypes("{}");
  packed::Cursor cursor(bytes, noTypes);
  JsonWriter out;
  packed::print(out, cursor, {.kind = kind, .size = bytes.size()});
  return out.text();
}

}  // namespace

std::optional<std::string> FieldAddresses::print(const FieldAddress& field, Bytes bytes) const {
  using Type = FieldAddress::Type;
  if (field.type == Type::Text) {
    const std::string_view text = asText(bytes);
    return JsonWriter().exactText(text.substr(0, text.find('\0'))).text();
  }
  if (bytes.empty()) return std::nullopt;
  if (field.type == Type::Float)
    return printPacked(bytes.size() == 4 ? packed::Kind::Float32 : packed::Kind::Float64, bytes);

  std::uint64_t bits = 0;
  bytes = bytes.first(std::min(bytes.size(), sizeof bits));
  std::memcpy(&bits, bytes.data(), bytes.size());
  const bool isSigned = field.type == Type::Signed || field.hasSignedBits;
  const std::size_t width = field.bitCount != 0 ? field.bitCount : bytes.size() * 8;
  bits = fields::extended(bits >> field.firstBit, width, isSigned);
  if (field.type == Type::Bool) return bits != 0 ? "true" : "false";

  std::string number =
      isSigned ? std::to_string(static_cast<std::int64_t>(bits)) : std::to_string(bits);
  if (field.names) {
    const Names& known = names.at(*field.names);
    if (const auto name = known.find(number); name != known.end()) return name->second;
  }
  if (field.type != Type::Pointer) return number;
  const std::uint64_t offset = bits - field.table;
  if (field.stride != 0 && offset % field.stride == 0 && offset / field.stride < field.length)
    return std::to_string(offset / field.stride);
  return bits == 0 ? std::optional<std::string>("null") : std::nullopt;
}

void listMembers(Members& members, FieldAddress& field) {
  auto type = static_cast<unsigned>(field.type);
  members.add("asked", field.asked).add("path", field.path).add("address", field.address);
  members.add("size", field.size).add("type", type).addIfSet("names", field.names);
  members.addIfSet("firstBit", field.firstBit).addIfSet("bitCount", field.bitCount);
  members.addIfSet("hasSignedBits", field.hasSignedBits).addIfSet("table", field.table);
  members.addIfSet("stride", field.stride).addIfSet("length", field.length);
  field.type = static_cast<FieldAddress::Type>(type);
}

void listMembers(Members& members, FieldAddresses& addresses) {
  members.add("fields", addresses.fields).add("names", addresses.names);
}

}  // namespace replay
