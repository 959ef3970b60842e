#pragma once

#include <map>
#include <optional>
#include <string>

namespace replay {

/// Maps a game's player numbers to unique source names, and back.
class PlayerNames {
 public:
  /// If `name` is taken, the player's number is appended to it. If `number` already has a name, it
  /// keeps that one.
  void add(int number, std::string name);

  /// "player 7" for one who was not added, or has an empty name.
  [[nodiscard]] std::string nameOf(int number) const;
  /// Throws Error (BadInput), suggesting the nearest name, if no player has `name`.
  [[nodiscard]] int numberOf(std::string_view name) const;
  /// Returns nothing if no player has `name`.
  [[nodiscard]] std::optional<int> find(std::string_view name) const;

 private:
  std::map<int, std::string> names_;
  std::map<std::string, int, std::less<>> numbers_;
};

}  // namespace replay
