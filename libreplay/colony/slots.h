#pragma once

#include <map>

#include "colony/edits.h"
#include "replay/model.h"

namespace replay::colony {

/// Games saved from within the game. They are outside the world, so a load leaves them alone.
class Slots {
 public:
  static constexpr std::size_t capacity = 4;

  [[nodiscard]] const std::map<std::string, Buffer, std::less<>>& saves() const { return saves_; }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  /// Whether a game could be saved under this name.
  [[nodiscard]] Refusal checkName(std::string_view name) const;
  void put(const std::string& name, Buffer save);

  /// These only take note, for endTick().
  Refusal requestSave(std::string_view name);
  Refusal requestLoad(std::string_view name);
  /// Saves first. Returns the game to load, or null.
  const Buffer* endTick(const World& world, std::vector<SavedGame>& saved);

 private:
  std::map<std::string, Buffer, std::less<>> saves_;
  std::uint64_t hash_ = 0;
  std::vector<std::string> toSave_;
  const Buffer* toLoad_ = nullptr;
};

}  // namespace replay::colony
