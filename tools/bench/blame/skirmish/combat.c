/* Choosing enemies, blows, arrows and deaths. */
#include <stdlib.h>

#include "world.h"

static Unit* nearest_enemy(const World* world, int team, Vec place, float radius) {
  Unit* near[MAX_FOUND];
  int count = grid_query(world, place, radius, near);
  Unit* best = NULL;
  float least = INFINITY;
  for (int i = 0; i < count; ++i) {
    if (near[i]->team == team || near[i]->health <= 0) continue;
    float distance = distance_squared(place, near[i]->position);
    if (distance < least) {
      least = distance;
      best = near[i];
    }
  }
  return best;
}

static int rank_of(const Unit* unit) {
  if (unit->kills >= 7) return 2;
  return unit->kills >= 3 ? 1 : 0;
}

static int armour_of(const World* world, const Unit* unit) {
  if (unit->role == WORKER) return 0;
  return world->teams[unit->team].level + rank_of(unit);
}

static int roll_damage(World* world, const Unit* unit) {
  int damage = role_stats[unit->role].damage + 2 * rank_of(unit);
  damage += random_below(&world->random, 4);
  if (random_below(&world->random, 20) == 0) damage *= 2;
  return damage;
}

static void hurt(World* world, Unit* victim, Unit* attacker, int damage) {
  int wound = damage - armour_of(world, victim);
  victim->health -= wound > 1 ? wound : 1;
  if (!attacker) return;
  if (victim->health <= 0) {
    attacker->kills += 1;
  } else if (!victim->target && victim->role != WORKER) {
    victim->target = attacker;
  }
}

static void shoot(World* world, Unit* archer) {
  if (world->arrow_count == MAX_ARROWS) return;
  Vec aim = random_near(&world->random, archer->target->position, 0.8f);
  Arrow* arrow = &world->arrows[world->arrow_count++];
  arrow->id = world->next_id++;
  arrow->team = archer->team;
  arrow->archer = archer;
  arrow->position = archer->position;
  arrow->velocity = vec_limit(vec_sub(aim, archer->position), 0.9f);
  arrow->damage = roll_damage(world, archer);
  arrow->ticks_left = 14;
}

void update_fighter(World* world, Unit* unit) {
  const Stats* stats = &role_stats[unit->role];
  if (unit->target && !is_within(unit->position, unit->target->position, 14)) unit->target = NULL;
  if (!unit->target && (world->tick + unit->id) % 8 == 0)
    unit->target = nearest_enemy(world, unit->team, unit->position, 10);
  if (!unit->target) {
    Vec rally = world->teams[unit->team].rally;
    if (!is_within(unit->position, rally, 7)) walk_towards(world, unit, rally);
  } else if (!is_within(unit->position, unit->target->position, stats->reach)) {
    walk_towards(world, unit, unit->target->position);
  } else if (unit->cooldown == 0 && unit->target->health > 0) {
    unit->cooldown = stats->reload;
    if (unit->role == ARCHER) {
      shoot(world, unit);
    } else {
      hurt(world, unit->target, unit, roll_damage(world, unit));
    }
  }
}

void update_arrows(World* world) {
  for (int i = world->arrow_count - 1; i >= 0; --i) {
    Arrow* arrow = &world->arrows[i];
    arrow->position = vec_add(arrow->position, arrow->velocity);
    arrow->ticks_left -= 1;
    Unit* victim = nearest_enemy(world, arrow->team, arrow->position, 0.7f);
    if (victim) hurt(world, victim, arrow->archer, arrow->damage);
    if (victim || arrow->ticks_left == 0) *arrow = world->arrows[--world->arrow_count];
  }
}

static void forget(World* world, const Unit* dead) {
  for (int i = 0; i < world->unit_count; ++i) {
    if (world->units[i]->target == dead) world->units[i]->target = NULL;
  }
  for (int i = 0; i < world->arrow_count; ++i) {
    if (world->arrows[i].archer == dead) world->arrows[i].archer = NULL;
  }
}

static void mourn(World* world, const Unit* dead) {
  Team* team = &world->teams[dead->team];
  team->losses += 1;
  team->morale = clamp(team->morale - 0.01f * (float)(1 + rank_of(dead)), 0, 1);
  world->teams[1 - dead->team].gold += role_stats[dead->role].cost / 2 + dead->cargo;
}

void remove_dead(World* world) {
  for (int i = world->unit_count - 1; i >= 0; --i) {
    Unit* unit = world->units[i];
    if (unit->health > 0) continue;
    world->units[i] = world->units[--world->unit_count];
    mourn(world, unit);
    forget(world, unit);
    free(unit);
  }
}
