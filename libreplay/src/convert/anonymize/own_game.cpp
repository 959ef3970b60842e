#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "convert/anonymize/scrubber.h"
#include "core/error_from.h"
#include "core/json.h"
#include "core/json_writer.h"
#include "core/kind_finder.h"
#include "core/text.h"
#include "core/type_table.h"

namespace replay {
namespace {

std::size_t lengthWithoutNumber(std::string_view name) {
  return name.find_last_not_of("0123456789") + 1;
}

/// Such as `p1` or `server`, which name a seat or a role and no person.
bool isRole(std::string_view name) {
  constexpr std::array<std::string_view, 16> roles = {
      "",       "p",      "ai",     "bot",   "cpu",  "player", "player ", "client",
      "server", "script", "system", "input", "game", "host",   "console", "anon"};
  return std::ranges::count(roles, toLower(name.substr(0, lengthWithoutNumber(name)))) > 0;
}

bool hasBytesFields(const Schema& schema) {
  const TypeTable* types = TypeTable::of(schema);
  if (types == nullptr) return schema.encoding() == Schema::Encoding::Raw;
  return std::ranges::any_of(types->structs(), [](const StructType& type) {
    return std::ranges::any_of(type.fields, [](const FieldType& field) {
      return field.type.kind == TypeKind::Data || field.type.kind == TypeKind::AnyPointer;
    });
  });
}

class OwnGameScrubber final : public Scrubber {
 public:
  OwnGameScrubber(AnonymizeReport& report, std::span<const std::string> sources)
      : Scrubber(report) {
    std::vector<std::string> people(sources.begin(), sources.end());
    std::erase_if(people, isRole);
    // A game may sort its players by name, or take a name's last digits for a seat. So the aliases
    // keep both the order and the digits.
    std::ranges::sort(people);
    constexpr std::size_t letterCount = 26;
    std::size_t width = 1;
    for (std::size_t room = letterCount; room < people.size(); room *= letterCount) ++width;
    for (std::size_t index = 0; index < people.size(); ++index) {
      std::string letters(width, 'A');
      for (std::size_t at = width, rest = index; at-- > 0; rest /= letterCount)
        letters[at] = static_cast<char>('A' + rest % letterCount);
      const std::string& name = people[index];
      aliases.add(name, "Anon" + letters + name.substr(lengthWithoutNumber(name)));
    }
    for (const std::string& name : people) {
      const std::string bare = withoutAccountNumber(name);
      if (!isRole(bare)) aliases.add(bare, aliases.of(name));
    }
  }

  void scrubHeader(Header& header) override {
    schema_ = header.model.commandSchema;
    hasBytesFields_ = hasBytesFields(schema_);
    // Nothing says which of a game's own keys hold a name, an address or a machine's id.
    for (const auto& [key, value] : std::exchange(header.metadata, {}))
      noteRemoved("the metadata \"" + key + "\"");
    if (JsonDocument().tryParse(header.config) != nullptr) {
      header.config = renamed(header.config, true, "the config").value_or(header.config);
    } else {
      header.config = aliases.replacedIn(header.config, Aliases::Match::WholeWords);
    }
    if (!header.startState) return;
    const std::string_view start = asText(*header.startState);
    if (JsonDocument().tryParse(start) == nullptr) {
      noteDoubt("the saved state that it starts from");
    } else if (const auto changed = renamed(start, true, "the saved state that it starts from")) {
      header.startState = toBuffer(asBytes(*changed));
    }
  }

  [[nodiscard]] bool isChat(std::string_view kind) const override { return isChatKind(kind); }

  std::optional<Buffer> scrubCommand(std::string_view kind, Bytes payload) override {
    std::optional<Buffer> quiet = withoutInnerChat(kind, payload);
    std::optional<Buffer> result = withAliases(kind, quiet ? Bytes(*quiet) : payload);
    return result ? std::move(result) : std::move(quiet);
  }

  bool scrubAttachment(Attachment& attachment) override {
    attachment.name = aliases.replacedIn(attachment.name, Aliases::Match::Anywhere);
    return Scrubber::scrubAttachment(attachment);
  }

 private:
  /// A command such as a batch holds others. Chat is taken out of a list, and reported elsewhere.
  std::optional<Buffer> withoutInnerChat(std::string_view kind, Bytes payload) {
    if (schema_ == Schema()) return std::nullopt;
    const std::string json = schema_.toJson(payload);
    JsonWriter out;
    if (!writeWithoutChat(document_.parse(json), out, kind)) return std::nullopt;
    noteRemoved(fmt::format("chat inside a command \"{}\"", kind));
    return schema_.fromJson(out.text());
  }

  [[nodiscard]] bool isChatCommand(const Json& json) const {
    if (!json.is(Json::Type::Object)) return false;
    const Json* type = json.find("type");
    if (type != nullptr && type->is(Json::Type::String)) return isChat(type->asString());
    return json.size() == 1 && isChat((*json.begin()).key());
  }

  /// Returns whether it left any out.
  bool writeWithoutChat(const Json& json, JsonWriter& out, std::string_view kind) {
    bool hasDropped = false;
    if (isChatCommand(json)) noteDoubt(fmt::format("chat inside a command \"{}\"", kind));
    if (json.is(Json::Type::Object)) {
      out.beginObject();
      for (const Json& member : json)
        hasDropped |= writeWithoutChat(member, out.key(member.key()), kind);
      out.endObject();
    } else if (json.is(Json::Type::Array)) {
      out.beginArray();
      for (const Json& element : json)
        hasDropped |= isChatCommand(element) || writeWithoutChat(element, out, kind);
      out.endArray();
    } else {
      out.raw(json.raw());
    }
    return hasDropped;
  }

  std::optional<Buffer> withAliases(std::string_view kind, Bytes payload) {
    if (aliases.empty()) return std::nullopt;
    const bool isJson = schema_ == Schema::json();
    if (hasBytesFields_) noteDoubt("the bytes in its commands");
    if (schema_ == Schema() || (!isJson && !aliases.occursIn(asText(payload)))) return std::nullopt;
    const std::string where = "a command \"" + std::string(kind) + "\"";
    std::optional<Buffer> result;
    // An enum's value may be spelt as a name is, and then cannot change.
    const auto error = errorFrom([&] {
      if (const auto json = renamed(schema_.toJson(payload), isJson, where))
        result = schema_.fromJson(*json);
    });
    if (error) noteDoubt(where);
    return result;
  }

  /// The game reads these strings, so a name inside a longer word is left, and reported.
  std::optional<std::string> renamed(std::string_view json, bool alsoKeys,
                                     const std::string& where) {
    const StringChange change = [&](std::string_view key, const std::string& text) {
      std::string result =
          key == "type" ? text : aliases.replacedIn(text, Aliases::Match::WholeWords);
      if (aliases.occursIn(result)) noteDoubt(where);
      return result;
    };
    const StringChange changeKey = [&](std::string_view /*key*/, const std::string& key) {
      return aliases.of(key);
    };
    return withStringsChanged(json, change, alsoKeys ? changeKey : StringChange());
  }

  Schema schema_;
  bool hasBytesFields_ = false;
  JsonDocument document_;
};

}  // namespace

std::unique_ptr<Scrubber> scrubberForOwnGame(AnonymizeReport& report,
                                             std::span<const std::string> sources) {
  return std::make_unique<OwnGameScrubber>(report, sources);
}

}  // namespace replay
