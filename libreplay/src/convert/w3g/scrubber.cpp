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
    vouchFor(Shape::Word, "config.", "product mapSha1 players.data");
    vouchFor(Shape::Word, "metadata.", durationKey);
    vouchFor(Shape::Title, "config.", "map");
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

  Fate scrubAttachment(Attachment& each, const Metadata& /*metadata*/) override {
    using namespace attachment;
    const std::string_view name = std::string_view(each.name).substr(0, each.name.find('@'));
    if (name == profiles) {
      each.data = withoutIdentities(each.data, aliasOfId_);
      noteRemoved("the players' clans");
      const bool isClean = hasOnlyKnownRecords(each.data) && !aliases.occursIn(asText(each.data));
      return isClean ? Fate::Harmless : Fate::Unknown;
    }
    if (name == prefix || name == trailer) {
      noteRemoved("what a gaming platform put before or after the replay");
      return Fate::Dropped;
    }
    if (name == opening)
      return each.data.size() <= longestPlainOpening ? Fate::Harmless : Fate::Dropped;
    if (name == padding || name == lobby) return Fate::Dropped;
    return name == packing || name == extraSlot || name == order || name == slotSum ? Fate::Harmless
                                                                                    : Fate::Unknown;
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

  std::map<int, std::string> aliasOfId_;
};

}  // namespace

std::unique_ptr<Scrubber> createScrubber(AnonymizeReport& report) {
  return std::make_unique<MatchScrubber>(report);
}

}  // namespace replay::w3g
