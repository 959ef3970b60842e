#pragma once

#include "replay/fields.h"

namespace replay::bench {

constexpr std::size_t entityCount = 5000;

/// It has padding, and members that are no part of the state.
struct Entity {
  std::uint32_t id = 0;
  float x = 0;
  float y = 0;
  float speedX = 1;
  float speedY = 1;
  void* sprite = nullptr;
  std::int32_t health = 100;
  std::uint16_t kind = 0;
  std::uint8_t team = 0;
  bool isAlive = true;
  std::uint32_t lastDrawn = 0;
  std::int32_t timer = 0;
  std::uint32_t flags = 0;
};

inline void describeFields(Fields<Entity>& fields) {
  fields.add("id", &Entity::id);
  fields.add("x", &Entity::x);
  fields.add("y", &Entity::y);
  fields.add("speedX", &Entity::speedX);
  fields.add("speedY", &Entity::speedY);
  fields.add("health", &Entity::health);
  fields.add("kind", &Entity::kind);
  fields.add("team", &Entity::team);
  fields.add("alive", &Entity::isAlive);
  fields.add("timer", &Entity::timer);
}

}  // namespace replay::bench
