#pragma once

#include <functional>

#include "colony/colony_model.h"
#include "colony/spectator.h"

namespace replay::colony {

/// Open ground with no raids, and one worker for each of two players: units 1 and 2. Player 1 has
/// columns 0 to 38. Nothing is founded in the first six columns or the first two rows.
std::string quietConfig(std::string_view moreKeys = {});

/// A colony under test. Every step fails the test if it breaks an invariant.
class Match {
 public:
  explicit Match(const std::string& config = {}, std::uint64_t seed = 1,
                 std::shared_ptr<gameplay::Log> log = std::make_shared<gameplay::Log>());

  ColonyModel model;
  Spectator view{model};
  StepOutput output;  ///< The last step's output.
  std::vector<std::string> markers;

  World& world() { return model.world(); }
  Buffer save() { return model.save().value_or(Buffer()); }

  /// Sources 0 and 1 are "p1" and "p2".
  void step(std::span<const Command> commands = {});
  void run(int ticks);
  /// Steps until the condition holds. Returns false if it does not within `ticks`.
  bool runUntil(const std::function<bool()>& done, int ticks = 3000);
  /// Steps once with commands written as JSON. Returns the first reason for a rejection, if any.
  std::string send(const std::vector<std::string>& commands, Seat seat = 1);
  std::string give(const std::string& command, Seat seat = 1) { return send({command}, seat); }

  /// Adds an AI player. propose() returns its commands, which are valid until the next call.
  void addAi(const std::string& style, Seat seat, std::uint64_t seed = 1);
  std::vector<Command> propose();

  MapUnit unit(std::uint32_t id) const;
  /// Player 1's first building of that kind.
  BuildingId first(std::string_view kind) const;
  int stockOf(BuildingId id, std::string_view goods);
  /// These change the world directly, so that a test need not play until the situation arises.
  BuildingId raise(std::string_view kind, Cell at);
  UnitId spawn(std::string_view kind, Cell at);

 private:
  Tick tick_;
  std::vector<std::pair<Seat, std::unique_ptr<Ai>>> ais_;
  std::vector<Buffer> payloads_;
};

// Commands as JSON.
std::string move(std::uint32_t unit, int x, int y);
std::string build(std::string_view kind, int x, int y);
std::string demolish(BuildingId building);
std::string haul(std::string_view goods, int amount, BuildingId from, BuildingId to);
std::string batch(const std::string& first, const std::string& second);
std::string slotCommand(std::string_view verb, std::string_view slot);
constexpr const char* undo = R"({"undo":null})";
constexpr const char* redo = R"({"redo":null})";

}  // namespace replay::colony
