#include "convert/anonymize/scrubber.h"

#include <fmt/format.h>

#include "convert/zero_ad/turn.h"

namespace replay::zero_ad {
namespace {

class MatchScrubber final : public Scrubber {
 public:
  using Scrubber::Scrubber;

  void scrubHeader(Header& header) override {
    vouchForTheGamesWords();
    const std::string config = asWellFormed(header.config);
    JsonDocument document;
    const Json* settings = document.parse(config).find("settings");
    const Json* players = settings != nullptr ? settings->find("PlayerData") : nullptr;
    std::vector<std::string> aliasesInOrder;
    for (const Json& player : players != nullptr ? *players : document.parse("[]")) {
      if (!player.is(Json::Type::Object)) continue;
      const Json* found = player.find("Name");
      const std::string name(found != nullptr && found->is(Json::Type::String) ? found->asString()
                                                                               : "");
      const std::size_t index = aliasesInOrder.size();
      aliasesInOrder.push_back(name.empty() ? "" : aliases.numbered(static_cast<int>(index) + 1));
      if (name.empty()) continue;
      // The source of the second of two players of one name has a number after it.
      if (index < header.sources.size()) aliases.add(header.sources[index], aliasesInOrder.back());
      aliases.add(name, aliasesInOrder.back());
      // The lobby puts a rating after a name.
      aliases.add(name.substr(0, name.find(" (")), aliasesInOrder.back());
    }
    std::erase(aliasesInOrder, "");
    std::size_t next = 0;
    const auto change = [&](std::string_view key, const std::string& text) -> std::string {
      if (key == "Name" && aliases.of(text) != text && next < aliasesInOrder.size())
        return aliasesInOrder[next++];
      if (key == "matchID") return std::string(text.size(), '0');
      return key == "hostJID" || key == "serverName" ? "" : aliases.of(text);
    };
    header.config = withStringsChanged(config, change).value_or(config);
    for (auto& [key, value] : header.metadata) value.assign(1, '0');
    noteRemoved("the match's id and time");
  }

  [[nodiscard]] bool isChat(std::string_view kind) const override { return kind.ends_with("chat"); }

  /// These are lines of the original, which may hold chat.
  Fate scrubAttachment(Attachment& attachment, const Metadata& /*metadata*/) override {
    return attachment.name.starts_with("0ad/") ? Fate::Dropped : Fate::Unknown;
  }

 private:
  void vouchForTheGamesWords() {
    vouchFor(Shape::Word, "metadata.", "timestamp");
    vouchFor(Shape::Word, "config.",
             "engine_version engine_serialization_version map mapType matchID script mods "
             "settings:keys");
    vouchFor(Shape::Word, "config.settings.",
             "Biome PlayerPlacement PopulationCapType Script TriggerScripts VictoryConditions "
             "mapPreview mapType");
    vouchFor(Shape::Word, "config.settings.PlayerData.", "AI AIBehavior AIDiff Civ");
    vouchFor(Shape::Title, "", "model.content config.settings.Name config.settings.mapName");
    vouchFor(Shape::Word, "commands.",
             "attack-walk.targetClasses patrol.targetClasses barter.buy barter.sell diplomacy.to "
             "construct.template construct-wall.wallSet construct-wall.pieces.template "
             "gather-near-position.resourceTemplate gather-near-position.resourceType "
             "research.template train.template upgrade.template set-rallypoint.data stance.name");
    for (std::string_view kinds =
             "walk walk-custom walk-to-range attack attack-walk patrol stop "
             "guard heal repair gather gather-near-position returnresource "
             "construct construct-wall garrison formation regroup "
             "collect-treasure setup-trade-route occupy-turret";
         !kinds.empty();) {
      vouchFor(Shape::Word, fmt::format("commands.{}.", takeWord(kinds)), "formation");
    }
  }
};

}  // namespace
}  // namespace replay::zero_ad

std::unique_ptr<replay::Scrubber> replay::zeroAdScrubber(AnonymizeReport& report) {
  return std::make_unique<zero_ad::MatchScrubber>(report);
}
