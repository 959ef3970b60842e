/* The grid of neighbours, walking, and the workers' round trips. */
#include <string.h>

#include "world.h"

static int cell_of(float coordinate) {
  return (int)clamp(coordinate / CELL_SIZE, 0, GRID_SIZE - 1);
}

void grid_rebuild(World* world) {
  memset(world->grid, 0, sizeof world->grid);
  for (int i = 0; i < world->unit_count; ++i) {
    Unit* unit = world->units[i];
    Unit** cell = &world->grid[cell_of(unit->position.y)][cell_of(unit->position.x)];
    unit->next_in_cell = *cell;
    *cell = unit;
  }
}

int grid_query(const World* world, Vec centre, float radius, Unit** found) {
  int count = 0;
  for (int row = cell_of(centre.y - radius); row <= cell_of(centre.y + radius); ++row) {
    for (int column = cell_of(centre.x - radius); column <= cell_of(centre.x + radius); ++column) {
      for (Unit* unit = world->grid[row][column]; unit; unit = unit->next_in_cell) {
        if (count < MAX_FOUND && is_within(unit->position, centre, radius)) found[count++] = unit;
      }
    }
  }
  return count;
}

static float speed_of(const World* world, const Unit* unit) {
  float speed = role_stats[unit->role].speed;
  if (unit->cargo > 0) speed *= 0.8f;
  if (unit->health * 4 < role_stats[unit->role].health) speed *= 0.6f;
  return speed * (0.75f + world->teams[unit->team].morale / 4);
}

static Vec separation(const World* world, const Unit* unit) {
  Unit* near[MAX_FOUND];
  int count = grid_query(world, unit->position, 1.0f, near);
  Vec push = {0, 0};
  for (int i = 0; i < count; ++i) {
    if (near[i] != unit) push = vec_add(push, vec_sub(unit->position, near[i]->position));
  }
  return vec_limit(push, 0.15f);
}

void walk_towards(World* world, Unit* unit, Vec goal) {
  Vec step = vec_limit(vec_sub(goal, unit->position), speed_of(world, unit));
  Vec next = vec_add(unit->position, vec_add(step, separation(world, unit)));
  unit->position.x = clamp(next.x, 0, MAP_SIZE);
  unit->position.y = clamp(next.y, 0, MAP_SIZE);
}

static Mine* choose_mine(World* world, const Unit* unit) {
  Mine* best = NULL;
  float best_cost = INFINITY;
  for (int i = 0; i < MINE_COUNT; ++i) {
    Mine* mine = &world->mines[i];
    if (mine->gold == 0) continue;
    float cost = distance_squared(unit->position, mine->position);
    cost += (float)random_below(&world->random, 900);
    if (cost < best_cost) {
      best_cost = cost;
      best = mine;
    }
  }
  return best;
}

static void dig(Unit* unit, Mine* mine) {
  int amount = mine->gold < 12 ? mine->gold : 12;
  mine->gold -= amount;
  unit->cargo = amount;
  unit->cooldown = 15;
}

static void deliver(Team* team, Unit* unit) {
  team->gold += unit->cargo;
  team->research += unit->cargo / 4;
  unit->cargo = 0;
  unit->mine = NULL;
}

void update_worker(World* world, Unit* unit) {
  Team* team = &world->teams[unit->team];
  if (unit->cooldown > 0) return;
  if (unit->cargo > 0) {
    walk_towards(world, unit, team->base);
    if (is_within(unit->position, team->base, 3.0f)) deliver(team, unit);
    return;
  }
  if (!unit->mine || unit->mine->gold == 0) unit->mine = choose_mine(world, unit);
  if (!unit->mine) return;
  walk_towards(world, unit, unit->mine->position);
  if (is_within(unit->position, unit->mine->position, 2.0f)) dig(unit, unit->mine);
}
