#pragma once

#include "colony.capnp.h"
#include "colony/colony_model.h"

namespace replay::colony {

/// Thinks up commands for one of a player's camps. Each move fills in `out`, or returns false if
/// there is nothing sensible of its kind to do.
class Moves {
 public:
  using Out = schema::Command::Builder;

  explicit Moves(std::uint64_t seed) : random{seed} {}

  gameplay::Random random;

  /// Picks a camp and looks it over. The moves borrow the model's world until the next call.
  bool survey(const ColonyModel& model, std::string_view source);

  bool move(Out out);
  bool march(Out out);
  bool haul(Out out);
  bool cancel(Out out);
  bool build(Out out);
  bool fortify(Out out);
  bool batch(Out out);
  bool demolish(Out out);
  bool undo(Out out);
  bool redo(Out out);
  bool defend(Out out);
  bool invade(Out out);
  bool cast(Out out);
  bool recruit(Out out);
  bool save(Out out);
  bool load(Out out);
  bool chat(Out out);

 private:
  Cell drawCell();
  [[nodiscard]] bool isFreePlot(Cell cell, KindIndex kind) const;
  [[nodiscard]] int countOf(BuildingRole role) const;
  [[nodiscard]] bool wants(KindIndex kind) const;
  [[nodiscard]] bool canRevisit(const gameplay::EditStack<Edit>& stack) const;
  void writeBuild(Out out, KindIndex kind, Cell cell) const;
  bool attack(Out out, std::span<const UnitId> targets, std::span<const UnitId> attackers);
  /// Some neighbours in the list, which must not be empty.
  std::vector<std::uint32_t> drawSquad(std::span<const UnitId> units);

  const World* world_ = nullptr;
  const Slots* slots_ = nullptr;
  Seat seat_ = 0;
  BuildingId hall_;
  Area camp_;
  int sites_ = 0;
  std::vector<UnitId> units_;
  std::vector<UnitId> guards_;
  std::vector<UnitId> intruders_;
  std::vector<UnitId> rivals_;
  std::vector<BuildingId> buildings_;
  std::vector<OrderId> hauls_;
};

}  // namespace replay::colony
