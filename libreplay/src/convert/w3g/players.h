#pragma once

// Who played a match, and how fast.

#include <map>

#include "replay/records.h"

namespace replay::w3g {

struct Player {
  std::string name;
  int id = 0;  ///< Zero for a computer.
  bool isComputer = false;
  bool isObserver = false;
  /// These three are empty where the lobby lists no slots, as in tournament replays.
  std::optional<int> team;  ///< From 0.
  std::string colour;
  std::string race;        ///< As it was chosen, which may be "random".
  std::string playedRace;  ///< As the first unit that the player ordered shows it. May be empty.
  std::int64_t actions = 0;
  std::int64_t millisecondsPlayed = 0;  ///< Up to the player's last block of actions.

  [[nodiscard]] std::int64_t actionsPerMinute() const;
};

/// Counts actions as w3gjs and the sites built on it do, so that the figures can be compared.
class PlayerTally {
 public:
  /// Nothing for a replay of another game, or one whose config is not a lobby.
  static std::optional<PlayerTally> of(const Header& header);

  void add(const TickRecord& record, std::span<const std::string> sources);
  [[nodiscard]] const std::vector<Player>& players() const { return players_; }

 private:
  explicit PlayerTally(const Header& header);
  void addAction(Player& player, Bytes payload);

  std::vector<Player> players_;
  std::map<std::string, std::size_t, std::less<>> positions_;  // By the name of a source.
  std::int64_t milliseconds_ = 0;
  bool hasJustDeselected_ = false;
};

}  // namespace replay::w3g
