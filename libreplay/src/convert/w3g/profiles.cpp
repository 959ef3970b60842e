#include "convert/w3g/profiles.h"

#include <optional>

#include "convert/byte_reader.h"

namespace replay::w3g {
namespace {

constexpr std::uint8_t playerSubtype = 3;

// A field's tag is its number times 8, plus its wire type.
enum WireType : std::uint8_t { Varint = 0, Fixed64 = 1, LengthDelimited = 2, Fixed32 = 5 };
constexpr std::uint64_t idTag = 1 << 3 | Varint;
constexpr std::uint64_t nameTag = 2 << 3 | LengthDelimited;
/// Early builds of 1.32 put all players in one record, as a repeated field.
constexpr std::uint64_t nestedPlayerTag = 1 << 3 | LengthDelimited;

std::uint64_t takeVarint(ByteReader& in) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = in.u8();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

void readPlayer(Bytes message, bool isNested, std::map<int, std::string>& names) {
  std::optional<std::uint64_t> id;
  std::string_view name;
  for (ByteReader in(message); in.left() > 0;) {
    const std::uint64_t tag = takeVarint(in);
    const std::uint64_t type = tag & 7;
    if (type == Varint) {
      const std::uint64_t value = takeVarint(in);
      if (tag == idTag) id = value;
    } else if (type == LengthDelimited) {
      const Bytes value = in.take(takeVarint(in));
      if (tag == nameTag) name = asText(value);
      if (tag == nestedPlayerTag && !isNested) readPlayer(value, true, names);
    } else if (type == Fixed64 || type == Fixed32) {
      in.take(type == Fixed64 ? 8 : 4);
    } else {
      break;
    }
  }
  if (id && *id <= UINT8_MAX) names.emplace(static_cast<int>(*id), name);
}

}  // namespace

std::map<int, std::string> accountNamesIn(Bytes profiles) {
  std::map<int, std::string> names;
  for (ByteReader in(profiles); in.left() > 0;) {
    in.u8();
    const std::uint8_t subtype = in.u8();
    const Bytes message = in.take(in.u32());
    if (subtype == playerSubtype) readPlayer(message, false, names);
  }
  return names;
}

}  // namespace replay::w3g
