#include "convert/w3g/players.h"

#include <array>
#include <cmath>
#include <utility>

#include "convert/exporter.h"
#include "convert/w3g/actions.h"
#include "convert/w3g/lobby.h"
#include "convert/w3g/records.h"
#include "core/error_from.h"
#include "replay/capnp.h"
#include "w3g.capnp.h"

namespace replay::w3g {
namespace {

constexpr std::array<std::string_view, 24> colours = {
    "red",   "blue",       "teal",       "purple",   "yellow", "orange", "green",     "pink",
    "grey",  "light blue", "dark green", "brown",    "maroon", "navy",   "turquoise", "violet",
    "wheat", "peach",      "mint",       "lavender", "coal",   "snow",   "emerald",   "peanut"};
/// In the order of their bits in a slot. The id of a race's unit starts with that letter.
constexpr std::array<std::pair<char, std::string_view>, 4> races = {
    {{'h', "human"}, {'o', "orc"}, {'e', "night elf"}, {'u', "undead"}}};

std::string_view raceOf(unsigned flags) {
  for (std::size_t bit = 0; bit < races.size(); ++bit) {
    if ((flags & 0x3f) == 1U << bit) return races.at(bit).second;
  }
  return "random";
}

Player playerInSlot(const Json& slot, const Version& version) {
  const auto number = [&](std::string_view key) { return slot.get(key).asInteger<std::uint8_t>(); };
  constexpr std::uint32_t firstWith24Slots = 29;
  const int team = number("team");
  Player player{.id = number("player"),
                .isComputer = number("computer") != 0,
                .isObserver = team == (version.number >= firstWith24Slots ? 24 : 12)};
  if (player.isObserver) return player;
  player.team = team;
  player.race = raceOf(number("race"));
  if (number("colour") < colours.size()) player.colour = colours.at(number("colour"));
  return player;
}

}  // namespace

std::int64_t Player::actionsPerMinute() const {
  const double minutes = static_cast<double>(millisecondsPlayed) / 60'000;
  return minutes > 0 ? std::llround(static_cast<double>(actions) / minutes) : 0;
}

std::optional<PlayerTally> PlayerTally::of(const Header& header) {
  std::optional<PlayerTally> tally;
  if (header.model.name == modelName && readsAs(header.model.commandSchema, commandSchema()))
    errorFrom([&] { tally = PlayerTally(header); });
  return tally;
}

PlayerTally::PlayerTally(const Header& header) {
  JsonDocument document;
  const Json& config = document.parse(header.config);
  const PlayerNames names =
      playersOf(config, asBytes(findText(header.attachments, attachment::profiles).value_or("")));
  const Json& slots = config.get("slots");
  constexpr int used = 2;
  for (const Json& slot : slots) {
    if (slot.get("status").asInteger<int>() >= used)
      players_.push_back(playerInSlot(slot, fileHeaderOf(config).version));
  }
  for (const Json& player : config.get("players")) {
    if (slots.size() == 0) players_.push_back({.id = player.get("id").asInteger<std::uint8_t>()});
  }
  // Sources have the lobby's short names in replays that the first release converted.
  const PlayerNames shortNames = playersOf(config, {});
  for (std::size_t position = 0; position < players_.size(); ++position) {
    Player& player = players_[position];
    player.name = player.isComputer ? "Computer" : names.nameOf(player.id);
    if (player.isComputer) continue;
    positions_.emplace(player.name, position);
    positions_.emplace(shortNames.nameOf(player.id), position);
  }
}

void PlayerTally::add(const TickRecord& record, std::span<const std::string> sources) {
  milliseconds_ += record.microseconds.value_or(0) / 1000;
  for (const Command& command : record.commands) {
    const auto found = positions_.find(sources[command.source]);
    if (found != positions_.end()) addAction(players_[found->second], command.payload);
  }
}

void PlayerTally::addAction(Player& player, Bytes payload) {
  const Decoded<Action> action(payload);
  if (action->getOpensBlock()) {
    player.millisecondsPlayed = milliseconds_;
    hasJustDeselected_ = false;
  }
  if (action->isOrder() && player.playedRace.empty()) {
    for (const auto& [letter, race] : races) {
      if (static_cast<char>(action->getOrder().getOrder() >> 24) == letter)
        player.playedRace = race;
    }
  }
  switch (action->which()) {
    case Action::SELECT: {
      // Choosing other units removes the old ones and adds the new, which is one action.
      const bool deselects = action->getSelect().getMode() == 2;
      if (!std::exchange(hasJustDeselected_, deselects) || deselects) ++player.actions;
      break;
    }
    case Action::ORDER:
    case Action::ORDER_AT_POINT:
    case Action::ORDER_AT_OBJECT:
    case Action::GIVE_ITEM:
    case Action::ORDER_IN_FOG:
    case Action::ASSIGN_GROUP:
    case Action::SELECT_GROUP:
    case Action::SELECT_ITEM:
    case Action::CANCEL_REVIVAL:
    case Action::REMOVE_FROM_QUEUE:
    case Action::ESCAPE:
    case Action::OPEN_SKILL_MENU:
    case Action::OPEN_BUILD_MENU:
      ++player.actions;
      break;
    default:
      break;
  }
}

}  // namespace replay::w3g
