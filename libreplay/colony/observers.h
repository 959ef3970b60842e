#pragma once

#include "colony/world.h"
#include "gameplay/log.h"

namespace replay::colony {

/// Keeps the players' scores, and names the milestones that they pass.
class Achievements : public gameplay::Observer<Event> {
 public:
  /// Borrows `world` until the next call.
  void watch(World& world);
  void notice(const Event& event) override;

  std::vector<std::string> earned;  ///< Until the model takes them.

 private:
  World* world_ = nullptr;
};

/// Writes the rarer events to a log.
class Chronicle : public gameplay::Observer<Event> {
 public:
  explicit Chronicle(std::shared_ptr<gameplay::Log> log) : log_(std::move(log)) {}
  void notice(const Event& event) override;

 private:
  std::shared_ptr<gameplay::Log> log_;
};

}  // namespace replay::colony
