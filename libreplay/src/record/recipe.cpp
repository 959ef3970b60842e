#include "record/recipe.h"

#include "core/bookkeeping.h"
#include "core/hash_bytes.h"
#include "core/members.h"
#include "core/text.h"

namespace replay {

void listMembers(Members& members, Recipe& recipe) {
  auto& [lineup, options, commandDigest] = recipe;
  members.add("ai", lineup.count).addIfSet("styles", lineup.styles).addIfSet("seats", lineup.seats);
  members.add("hashBits", options.hashBits).add("hashInterval", options.hashInterval);
  members.add("keyframeInterval", options.keyframeInterval).add("commands", commandDigest);
}

Recipe Recipe::parse(Bytes attachment) try {
  JsonDocument document;
  const Json& json = document.parse(asText(attachment));
  Recipe recipe;
  readFromJson(json, recipe);
  recipe.lineup.count = json.get("ai").asUnsigned(AiLineup::mostAis);
  return recipe;
} catch (const Error& error) {
  throw error.at("its recipe");
}

void Recipe::attachTo(Recorder& recorder, const AiPlayers& players) const {
  JsonWriter out;
  writeAsJson(out, Recipe{lineup, options, toHex(hashBytes(players.digest()))});
  recorder.attach({std::string(bookkeeping::recipe), toBuffer(asBytes(out.text()))});
}

}  // namespace replay
