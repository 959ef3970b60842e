#include "convert/w3g/profiles.h"

#include <optional>

#include "convert/byte_reader.h"

namespace replay::w3g {
namespace {

constexpr std::uint8_t playerSubtype = 3;
constexpr std::uint8_t skinsSubtype = 4;

// A field's tag is its number times 8, plus its wire type.
enum WireType : std::uint8_t { Varint = 0, Fixed64 = 1, LengthDelimited = 2, Fixed32 = 5 };
constexpr std::uint64_t idTag = 1 << 3 | Varint;
constexpr std::uint64_t nameTag = 2 << 3 | LengthDelimited;
constexpr std::uint64_t portraitTag = 4 << 3 | LengthDelimited;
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

void appendVarint(Buffer& out, std::uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<std::uint8_t>(value | 0x80));
  out.push_back(static_cast<std::uint8_t>(value));
}

struct Field {
  std::uint64_t tag = 0;
  std::uint64_t number = 0;
  Bytes content;  ///< Of a field that has a length.
  Bytes whole;
};

/// As far as they can be read.
std::vector<Field> fieldsOf(Bytes message) {
  std::vector<Field> fields;
  for (ByteReader in(message); in.left() > 0;) {
    const Bytes rest = in.rest();
    Field field{takeVarint(in)};
    const std::uint64_t type = field.tag & 7;
    if (type == Varint) {
      field.number = takeVarint(in);
    } else if (type == LengthDelimited) {
      field.content = in.take(takeVarint(in));
    } else if (type == Fixed64 || type == Fixed32) {
      in.take(type == Fixed64 ? 8 : 4);
    } else {
      break;
    }
    field.whole = rest.first(rest.size() - in.left());
    fields.push_back(field);
  }
  return fields;
}

std::optional<int> idIn(const std::vector<Field>& fields) {
  const auto id = std::ranges::find(fields, idTag, &Field::tag);
  if (id == fields.end() || id->number > UINT8_MAX) return std::nullopt;
  return static_cast<int>(id->number);
}

void readPlayer(Bytes message, bool isNested, std::map<int, std::string>& names) {
  const std::vector<Field> fields = fieldsOf(message);
  std::string_view name;
  for (const Field& field : fields) {
    if (field.tag == nameTag) name = asText(field.content);
    if (field.tag == nestedPlayerTag && !isNested) readPlayer(field.content, true, names);
  }
  if (const std::optional<int> id = idIn(fields)) names.emplace(*id, name);
}

/// Of a player's texts, only the portrait is kept.
Buffer anonymousPlayer(Bytes message, bool isNested, const std::map<int, std::string>& aliases) {
  const std::vector<Field> fields = fieldsOf(message);
  const auto alias = aliases.find(idIn(fields).value_or(-1));
  Buffer out;
  for (const Field& field : fields) {
    if ((field.tag & 7) != LengthDelimited || field.tag == portraitTag) {
      appendBytes(out, field.whole);
      continue;
    }
    Buffer content;
    if (field.tag == nameTag && alias != aliases.end()) content = toBuffer(asBytes(alias->second));
    if (field.tag == nestedPlayerTag && !isNested)
      content = anonymousPlayer(field.content, true, aliases);
    appendVarint(out, field.tag);
    appendVarint(out, content.size());
    appendBytes(out, content);
  }
  return out;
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

bool hasOnlyKnownRecords(Bytes profiles) {
  for (ByteReader in(profiles); in.left() > 0;) {
    in.u8();
    const std::uint8_t subtype = in.u8();
    const std::vector<Field> fields = fieldsOf(in.take(in.u32()));
    const auto hasBytes = [](const Field& field) { return !field.content.empty(); };
    if (subtype != playerSubtype && subtype != skinsSubtype &&
        std::ranges::any_of(fields, hasBytes))
      return false;
  }
  return true;
}

Buffer withoutIdentities(Bytes profiles, const std::map<int, std::string>& aliases) {
  Buffer out;
  for (ByteReader in(profiles); in.left() > 0;) {
    out.push_back(in.u8());
    const std::uint8_t subtype = out.emplace_back(in.u8());
    Buffer message = toBuffer(in.take(in.u32()));
    if (subtype == playerSubtype) message = anonymousPlayer(message, false, aliases);
    appendNumber(out, message.size(), 4);
    appendBytes(out, message);
  }
  return out;
}

}  // namespace replay::w3g
