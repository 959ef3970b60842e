#include "colony/observers.h"

#include <fmt/format.h>

namespace replay::colony {
namespace {

struct Milestone {
  Deed deed;
  std::uint32_t count;
  std::string_view name;
};

constexpr std::array<Milestone, 8> milestones = {{
    {Deed::Delivered, 1, "first delivery"},
    {Deed::Delivered, 1000, "a thousand deliveries"},
    {Deed::Built, 1, "first building"},
    {Deed::Built, 25, "master builder"},
    {Deed::Crafted, 1, "first product"},
    {Deed::Crafted, 100, "a hundred products"},
    {Deed::Defeated, 1, "first victory"},
    {Deed::Defeated, 25, "champion"},
}};

/// Empty for what happens all the time.
std::string_view headlineOf(Deed deed) {
  switch (deed) {
    case Deed::Built:
      return "finished a building";
    case Deed::Raided:
      return "is raided";
    case Deed::Died:
      return "lost a unit";
    case Deed::Overran:
      return "ran a script past its budget";
    default:
      return {};
  }
}

}  // namespace

void Achievements::watch(World& world) {
  world_ = &world;
  world.stage.attach(*this);
}

void Achievements::notice(const Event& event) {
  if (event.deed > Deed::Defeated || event.seat == raiders) return;
  const std::uint32_t count = ++world_->scores.edit(event.seat)[static_cast<int>(event.deed)];
  for (const Milestone& milestone : milestones) {
    if (milestone.deed != event.deed || milestone.count != count) continue;
    earned.push_back(fmt::format("player {}: {}", event.seat, milestone.name));
  }
}

void Chronicle::notice(const Event& event) {
  const std::string_view headline = headlineOf(event.deed);
  if (headline.empty() || !log_->enabled()) return;
  log_->write(
      fmt::format("player {} {} at ({}, {})", event.seat, headline, event.at.x, event.at.y));
}

}  // namespace replay::colony
