#include "convert/anonymize/scrubber.h"

#include <algorithm>

#include "convert/attachments.h"
#include "convert/w3g/lobby.h"
#include "convert/w3g/profiles.h"
#include "convert/w3g/records.h"
#include "convert/w3g/w3g.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay::w3g {
namespace {

/// `C:/Users/Ana/map.w3x` becomes `C:/Users/user/map.w3x`. No other machine has that path anyway.
std::string withoutAccount(std::string path) {
  std::string lower = toLower(path);
  std::ranges::replace(lower, '\\', '/');
  for (const std::string_view homes : {"/users/", "/home/", "/documents and settings/"}) {
    const std::size_t found = lower.find(homes);
    const std::size_t start = found + homes.size();
    const std::size_t end = found != std::string::npos ? lower.find('/', start) : found;
    if (end != std::string::npos) return path.replace(start, end - start, "user");
  }
  return path;
}

class MatchScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& header) override {
    schema_ = header.model.commandSchema;
    JsonDocument document;
    const Json& config = document.parse(header.config);
    const Buffer* found = findAttachment(header.attachments, attachment::profiles);
    const Bytes profiles = found != nullptr ? Bytes(*found) : Bytes();
    learnNames(config, profiles);

    JsonWriter out;
    out.beginObject();
    for (const Json& member : config) {
      out.key(member.key());
      member.key() == "players" ? writePlayers(out, member) : writeSetting(out, member);
    }
    header.config = out.endObject().text();
    noteRemoved("the game's name, its password and its creator");
  }

  [[nodiscard]] bool isChat(std::string_view kind) const override { return kind == "chat"; }

  std::optional<Buffer> scrubCommand(std::string_view kind, Bytes payload) override {
    const bool isOpaque = kind.starts_with("unknown") || kind == "otherRecord";
    if (isOpaque || kind == "platformMessage") {
      JsonDocument document;
      const Json& action = document.parse(schema_.toJson(payload)).get(kind);
      const Json* bytes = isOpaque ? &action : action.find("data");
      if (bytes != nullptr && bytes->is(Json::Type::String) &&
          aliases.couldFitIn(bytes->asBase64().size())) {
        noteDoubt("the bytes of a command \"" + std::string(kind) + "\"");
      }
      return std::nullopt;
    }
    const bool hasText = kind.starts_with("store") || kind.starts_with("clear") ||
                         kind == "saveGame" || kind == "triggerChat" || kind == "syncData" ||
                         kind == "frameEvent";
    if (!hasText) return std::nullopt;
    const auto json = withStringsChanged(
        schema_.toJson(payload), [&](std::string_view key, const std::string& text) {
          // A map acts on what players type, so that has to stay. Its own commands start with -.
          const bool isProse = text.find(' ') != std::string::npos && !text.starts_with('-');
          if (key == "text" && isProse) noteDoubt("text that players typed for the map's triggers");
          return aliases.replacedIn(text, Aliases::Match::Anywhere);
        });
    return json ? std::optional(schema_.fromJson(*json)) : std::nullopt;
  }

  bool scrubAttachment(Attachment& each) override {
    const std::string_view name = std::string_view(each.name).substr(0, each.name.find('@'));
    if (name == attachment::profiles) {
      each.data = withoutIdentities(each.data, aliasOfId_);
      noteRemoved("the players' clans");
      if (aliases.occursIn(asText(each.data))) noteDoubt("the players' profiles");
      return true;
    }
    if (name == attachment::prefix || name == attachment::trailer)
      noteRemoved("what a gaming platform put before or after the replay");
    if (name == attachment::opening) return each.data.size() <= longestPlainOpening;
    return name != attachment::prefix && name != attachment::trailer &&
           name != attachment::padding && name != attachment::lobby &&
           Scrubber::scrubAttachment(each);
  }

 private:
  /// The three records that always open a game. A longer opening may hold chat.
  static constexpr std::size_t longestPlainOpening = 15;

  void learnNames(const Json& config, Bytes profiles) {
    const PlayerNames sources = playersOf(config, profiles);
    const PlayerNames shortSources = playersOf(config, {});
    std::map<int, std::vector<std::string>> spellings;
    for (const auto& [id, account] : accountNamesIn(profiles)) spellings[id].push_back(account);
    for (const Json& player : config.get("players")) {
      const int id = player.get("id").asInteger<std::uint8_t>();
      const std::string name = player.get("name").asExactText();
      if (name.empty()) continue;
      spellings[id].insert(spellings[id].end(),
                           {sources.nameOf(id), shortSources.nameOf(id), name});
    }
    for (const auto& [id, names] : spellings) {
      const std::string& alias = aliasOfId_[id] = aliases.numbered(id);
      for (const std::string& name : names) aliases.add(name, alias);
    }
    for (const auto& [id, names] : spellings) {
      for (const std::string& name : names) aliases.add(withoutAccountNumber(name), aliasOfId_[id]);
    }
  }

  void writePlayers(JsonWriter& out, const Json& players) {
    out.beginArray();
    for (const Json& player : players) {
      out.beginObject();
      for (const Json& member : player) {
        out.key(member.key());
        if (member.key() == "name" && !member.asExactText().empty()) {
          out.value(aliasOfId_[player.get("id").asInteger<std::uint8_t>()]);
        } else {
          writeJson(out, member);
        }
      }
      out.endObject();
    }
    out.endArray();
  }

  static void writeSetting(JsonWriter& out, const Json& setting) {
    const std::string_view key = setting.key();
    if (key == "map") {
      out.exactText(withoutAccount(setting.asExactText()));
    } else if (key == "gameName" || key == "creator" || key == "password" || key == "saveName") {
      out.value(key == "password" || setting.asExactText().empty() ? "" : "Anon");
    } else {
      writeJson(out, setting);
    }
  }

  Schema schema_;
  std::map<int, std::string> aliasOfId_;
};

}  // namespace

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report) {
  return std::make_unique<MatchScrubber>(report);
}

}  // namespace replay::w3g
