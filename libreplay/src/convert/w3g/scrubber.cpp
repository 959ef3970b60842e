#include "convert/anonymize/scrubber.h"

#include <algorithm>

#include "convert/w3g/lobby.h"
#include "convert/w3g/profiles.h"
#include "convert/w3g/w3g.h"
#include "core/text.h"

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
    learnNames(config, asBytes(findText(header.attachments, attachment::profiles).value_or("")));

    // Only texts are changed below, so anything else in these places is refused.
    for (const char* key : {"gameName", "password", "creator", "saveName", "map"}) {
      if (const Json* setting = config.find(key)) static_cast<void>(setting->asExactText());
    }
    // Only players have a "name", so the names come in the order of the players.
    const Json& players = config.get("players");
    auto player = players.begin();
    const auto change = [&](std::string_view key, const std::string& text) -> std::string {
      if (key == "map") return withoutAccount(text);
      if (key == "password") return "";
      if (key == "name" && player != players.end()) {
        const int id = (*player).get("id").asInteger<std::uint8_t>();
        ++player;
        return text.empty() ? "" : aliasOfId_[id];
      }
      const bool isTyped = key == "gameName" || key == "creator" || key == "saveName";
      return isTyped && !text.empty() ? "Anon" : text;
    };
    header.config = withStringsChanged(header.config, change).value_or(header.config);
    noteRemoved("the game's name, its password and its creator");
  }

  [[nodiscard]] bool isChat(std::string_view kind) const override { return kind == "chat"; }

  Fate scrubAttachment(Attachment& each, const Metadata& /*metadata*/) override {
    using namespace attachment;
    const std::string_view name = baseNameOf(each);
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

  std::map<int, std::string> aliasOfId_;
};

}  // namespace
}  // namespace replay::w3g

std::unique_ptr<replay::Scrubber> replay::w3gScrubber(AnonymizeReport& report) {
  return std::make_unique<w3g::MatchScrubber>(report);
}
