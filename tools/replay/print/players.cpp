#include "cli/print/players.h"

#include <fmt/format.h>

namespace replay::cli {
namespace {

std::optional<std::string> ifKnown(const std::string& text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

/// A computer's actions are not in the replay.
std::optional<std::int64_t> rateOf(const w3g::Player& player) {
  return player.isComputer ? std::nullopt : std::optional(player.actionsPerMinute());
}

}  // namespace

void writePlayers(JsonWriter& out, std::span<const w3g::Player> players) {
  if (players.empty()) return;
  out.key("players").beginArray();
  for (const w3g::Player& player : players) {
    out.beginObject().member("name", player.name).member("id", player.id);
    out.member("team", player.team).member("colour", ifKnown(player.colour));
    out.member("race", ifKnown(player.race)).member("playedRace", ifKnown(player.playedRace));
    out.member("observer", player.isObserver).member("computer", player.isComputer);
    out.member("actions", player.actions).member("apm", rateOf(player)).endObject();
  }
  out.endArray();
}

void printPlayers(Console& console, std::span<const w3g::Player> players) {
  if (players.empty()) return;
  console.line("");
  console.line("Players   colour      race                 APM  name", Tone::Heading);
  for (const w3g::Player& player : players) {
    if (player.isObserver) {
      console.line(fmt::format("  {:<44}  {}", "observer", player.name));
      continue;
    }
    const bool wasDrawn = player.race == "random" && !player.playedRace.empty();
    const std::string race = wasDrawn              ? "random: " + player.playedRace
                             : player.race.empty() ? player.playedRace
                                                   : player.race;
    // The game counts its teams from 1.
    const std::string team = player.team ? fmt::format("team {}", *player.team + 1) : "";
    console.line(fmt::format("  {:<8}{:<12}{:<19}{:>5}  {}", team, player.colour, race,
                             player.isComputer ? "" : std::to_string(player.actionsPerMinute()),
                             player.name));
  }
}

}  // namespace replay::cli
