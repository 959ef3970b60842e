#include "core/four_letters.h"

#include "core/wire.h"

namespace replay {
namespace {

bool spellsId(std::string_view text) {
  const auto isLetter = [](char each) { return (each | 0x20) >= 'a' && (each | 0x20) <= 'z'; };
  const auto fits = [&](char each) { return isLetter(each) || (each >= '0' && each <= '9'); };
  return text.size() == 4 && isLetter(text.front()) && std::ranges::all_of(text, fits);
}

}  // namespace

bool hasFourLetterIds(const TypeTable& types) {
  const std::vector<FieldType>& fields = types.root().fields;
  return !fields.empty() && fields.front().name == "opensBlock";
}

bool isFourLetterId(const TypeTable& types, const FieldType& field) {
  return field.type.is(TypeKind::UInt32) && hasFourLetterIds(types) &&
         (field.name == "order" || field.name == "type" || field.name == "targetType" ||
          field.name == "ability");
}

std::optional<std::string> lettersOf(std::uint64_t id) {
  std::string letters;
  for (int shift = 24; shift >= 0; shift -= 8) letters += static_cast<char>(id >> shift);
  return spellsId(letters) ? std::optional(letters) : std::nullopt;
}

std::optional<std::uint32_t> idOfLetters(std::string_view letters) {
  if (!spellsId(letters)) return std::nullopt;
  std::uint32_t id = 0;
  for (const char letter : letters) id = id << 8 | static_cast<std::uint8_t>(letter);
  return id;
}

std::vector<std::pair<std::string_view, std::string>> fourLetterIdsIn(const TypeTable& types,
                                                                      Bytes payload) {
  std::vector<std::pair<std::string_view, std::string>> ids;
  if (!hasFourLetterIds(types)) return ids;
  wire::Reader reader(payload);
  const wire::Struct root = reader.readStruct(reader.root());
  const auto& members = types.unionOf(types.root());
  const std::uint64_t active = root.value(types.root().discriminantOffset, 16);
  if (active >= members.size() || !members[active]->type.is(TypeKind::Struct)) return ids;
  const wire::Struct action = reader.readStruct(root.pointer(members[active]->offset));
  for (const FieldType& field : types.structs()[members[active]->type.index].fields) {
    if (!isFourLetterId(types, field)) continue;
    if (auto letters = lettersOf(action.value(field.offset, 32) ^ field.defaultBits))
      ids.emplace_back(field.name, std::move(*letters));
  }
  return ids;
}

}  // namespace replay
