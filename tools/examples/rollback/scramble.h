#pragma once

// Two to eight players run for one coin. The config {"leak":true} turns on a bug that only a
// rollback shows.

#include <replay/described.h>

#include <algorithm>
#include <array>

constexpr int mostPlayers = 8;

struct Input {
  int dx = 0;
  int dy = 0;
  bool dash = false;

  friend bool operator==(const Input&, const Input&) = default;
};

struct Runner {
  int x = 0;
  int y = 0;
  int coins = 0;
  int rest = 0;  ///< Ticks until it can dash again.
};

struct Field {
  std::uint32_t dice = 0;
  int coinX = 0;
  int coinY = 0;
  std::array<Runner, mostPlayers> runners;
};

struct Rules {
  bool leak = false;
};

inline void describeFields(replay::Fields<Input>& fields) {
  fields.add("dx", &Input::dx);
  fields.add("dy", &Input::dy);
  fields.add("dash", &Input::dash);
}

inline void describeFields(replay::Fields<Runner>& fields) {
  fields.add("x", &Runner::x);
  fields.add("y", &Runner::y);
  fields.add("coins", &Runner::coins);
  fields.add("rest", &Runner::rest);
}

inline void describeFields(replay::Fields<Field>& fields) {
  fields.add("dice", &Field::dice);
  fields.add("coinX", &Field::coinX);
  fields.add("coinY", &Field::coinY);
  fields.add("runners", &Field::runners);
}

inline void describeFields(replay::Fields<Rules>& fields) { fields.add("leak", &Rules::leak); }

class Scramble : public replay::DescribedModel<Field, replay::FieldsAre::WholeState> {
 public:
  Scramble() : DescribedModel({.name = "scramble", .commandSchema = replay::Schema::json()}) {}

  void start(std::uint64_t seed, std::string_view config) override {
    rules_ = {};
    if (!config.empty()) replay::readFields(config, rules_);
    state = {.dice = static_cast<std::uint32_t>(seed)};
    for (Runner& runner : state.runners) runner = {roll(), roll()};
    lastCoinAt_ = {};
    dropCoin();
  }

  /// The sources are called p0 to p7.
  void step(const replay::StepInput& tick, replay::StepOutput& output) override {
    for (std::uint32_t index = 0; index < tick.commands.size(); ++index) {
      const replay::Command& command = tick.commands[index];
      const std::size_t player = std::stoul(tick.sources[command.source].substr(1));
      Runner& runner = state.runners.at(player);
      Input input;
      replay::readFields(replay::asText(command.payload), input);
      if (input.dash && runner.rest > 0) {
        output.rejections.push_back({index, "the runner is out of breath"});
        continue;
      }
      move(runner, input);
      if (runner.x != state.coinX || runner.y != state.coinY) continue;
      collect(player, tick.tick.value);
      output.markers.push_back("Coin for " + tick.sources[command.source]);
    }
    for (Runner& runner : state.runners) runner.rest = std::max(runner.rest - 1, 0);
  }

 private:
  static constexpr int size = 12;

  int roll() {
    state.dice = state.dice * 1664525 + 1013904223;
    return static_cast<int>(state.dice >> 16) % size;
  }
  void dropCoin() {
    state.coinX = roll();
    state.coinY = roll();
  }
  static void move(Runner& runner, Input input) {
    const int pace = input.dash ? 2 : 1;
    runner.x = (runner.x + size + pace * std::clamp(input.dx, -1, 1)) % size;
    runner.y = (runner.y + size + pace * std::clamp(input.dy, -1, 1)) % size;
    if (input.dash) runner.rest = 20;
  }
  void collect(std::size_t player, std::int64_t tick) {
    const bool isStreak = rules_.leak && tick < lastCoinAt_.at(player) + 60;
    state.runners.at(player).coins += isStreak ? 2 : 1;
    lastCoinAt_.at(player) = tick;
    dropCoin();
  }

  Rules rules_;
  // This is the bug: it is no part of the state, so a load leaves it as it was.
  std::array<std::int64_t, mostPlayers> lastCoinAt_{};
};
