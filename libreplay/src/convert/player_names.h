#pragma once

#include <map>
#include <optional>
#include <string>

namespace replay {

/// Gives the players whom a game knows by number distinct source names, and maps those back.
class PlayerNames {
 public:
  /// A name that is taken gets the number after it. A number's first name stays.
  void add(int number, std::string name);

  /// "player 7" for one who was not added, or has an empty name.
  [[nodiscard]] std::string nameOf(int number) const;
  /// Throws Error (BadInput), with the nearest name, if `name` is nobody's.
  [[nodiscard]] int numberOf(std::string_view name) const;
  /// Nothing if `name` is nobody's.
  [[nodiscard]] std::optional<int> find(std::string_view name) const;

 private:
  std::map<int, std::string> names_;
  std::map<std::string, int, std::less<>> numbers_;
};

}  // namespace replay
