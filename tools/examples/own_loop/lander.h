#pragma once

#include <replay/model.h>

#include "lander.capnp.h"

/// A lunar lander with an uneven engine. These are the rules alone: no clock, keyboard or screen.
class Lander final : public replay::Model {
 public:
  static constexpr int ticksPerSecond = 10;

  struct State {
    std::int64_t height = 0;
    std::int64_t speed = 0;
    std::int64_t fuel = 0;
    std::uint8_t throttle = 0;
    std::uint64_t random = 0;
    Craft::Phase phase = Craft::Phase::FLYING;
  };

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] bool isFlying() const { return state_.phase == Craft::Phase::FLYING; }

  [[nodiscard]] replay::ModelInfo info() const override;
  void start(std::uint64_t seed, std::string_view config) override;
  void step(const replay::StepInput& input, replay::StepOutput& output) override;
  [[nodiscard]] std::uint64_t hash() override;
  [[nodiscard]] std::optional<replay::Buffer> save() override;
  [[nodiscard]] bool load(replay::Bytes save) override;
  [[nodiscard]] std::optional<replay::Picture> drawPicture() override;

 private:
  /// Why not, or null.
  const char* apply(Control::Reader control);
  std::int64_t randomBelow(std::int64_t bound);

  State state_;
};
