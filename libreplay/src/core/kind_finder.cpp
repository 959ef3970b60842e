#include "core/kind_finder.h"

#include "core/text.h"
#include "core/wire.h"

namespace replay {
namespace {

/// Most games write the kind first, and then the rest of the command need not be parsed.
std::optional<std::string_view> leadingKindIn(std::string_view json) {
  for (const std::string_view start : {R"({"type":")", R"({"type": ")"}) {
    if (!json.starts_with(start)) continue;
    json.remove_prefix(start.size());
    const auto isSpecial = [](char c) { return c < ' ' || c > '~' || c == '"' || c == '\\'; };
    const std::size_t end = std::ranges::find_if(json, isSpecial) - json.begin();
    return json.substr(end).starts_with('"') ? std::optional(json.substr(0, end)) : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

std::string_view KindFinder::operator()(Bytes payload) {
  const TypeTable* types = TypeTable::of(schema_);
  if (types != nullptr && types->kindUnion() != nullptr) {
    wire::Reader reader(payload);
    const auto& members = types->unionOf(*types->kindUnion());
    const std::uint64_t active =
        reader.readStruct(reader.root()).value(types->kindUnion()->discriminantOffset, 16);
    if (active < members.size()) return members[active]->name;
  } else if (schema_.encoding() == Schema::Encoding::Json) {
    if (const auto kind = leadingKindIn(asText(payload))) return *kind;
    const Json* type = json_.findMember(asText(payload), "type");
    if (type != nullptr && type->is(Json::Type::String)) return type->asString();
  }
  return schema_.name();
}

std::string_view KindFinder::ofParsed(const Json& command) const {
  const Json* type = command.find("type");
  return type != nullptr && type->is(Json::Type::String) ? type->asString() : schema_.name();
}

std::vector<std::string_view> kindsOf(const Schema& schema) {
  const TypeTable* types = TypeTable::of(schema);
  if (types == nullptr || types->kindUnion() == nullptr) return {schema.name()};
  std::vector<std::string_view> kinds;
  for (const FieldType* member : types->unionOf(*types->kindUnion())) kinds.push_back(member->name);
  return kinds;
}

bool isChatKind(std::string_view kind) {
  const std::string lower = toLower(kind);
  // The word opens or closes a part of the name, unlike in marchAt and switchattack.
  const auto isSmall = [&](std::size_t at) {
    return at < kind.size() && kind[at] >= 'a' && kind[at] <= 'z';
  };
  for (std::size_t at = 0; (at = lower.find("chat", at)) != std::string::npos; ++at) {
    const std::string_view word = kind.substr(at, 4);
    if (word == "Chat" || word == "CHAT" ||
        (word == "chat" && !(isSmall(at - 1) && isSmall(at + 4))))
      return true;
  }
  return lower == "say" || lower == "whisper";
}

}  // namespace replay
