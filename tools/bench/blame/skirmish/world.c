/* The start of a game, its economy and weather, and the order of a tick. */
#include "world.h"

#include <stdlib.h>
#include <string.h>

const Stats role_stats[ROLE_COUNT] = {
    [WORKER] = {.cost = 20, .health = 30, .speed = 0.45f},
    [SOLDIER] =
        {.cost = 30, .health = 110, .damage = 7, .reload = 18, .speed = 0.3f, .reach = 1.5f},
    [ARCHER] = {.cost = 40, .health = 60, .damage = 6, .reload = 25, .speed = 0.26f, .reach = 8},
};

static const Vec middle = {MAP_SIZE / 2.0f, MAP_SIZE / 2.0f};

static void spawn(World* world, int side, Role role) {
  Unit* unit = calloc(1, sizeof *unit);
  if (!unit) abort();
  unit->id = world->next_id++;
  unit->team = side;
  unit->role = role;
  unit->health = role_stats[role].health + 5 * world->teams[side].level;
  unit->position = random_near(&world->random, world->teams[side].base, 8);
  world->units[world->unit_count++] = unit;
}

int train_unit(World* world, int side, Role role) {
  int members = 0;
  for (int i = 0; i < world->unit_count; ++i) members += world->units[i]->team == side;
  Team* team = &world->teams[side];
  if (members >= MAX_UNITS / TEAM_COUNT || team->gold < role_stats[role].cost) return 0;
  team->gold -= role_stats[role].cost;
  spawn(world, side, role);
  return 1;
}

static void open_mine(World* world, Mine* mine, int side) {
  mine->id = world->next_id++;
  mine->position = random_near(&world->random, world->teams[side].base, 20);
  mine->gold = 1500 + random_below(&world->random, 1000);
}

void world_clear(World* world) {
  for (int i = 0; i < world->unit_count; ++i) free(world->units[i]);
  memset(world, 0, sizeof *world);
}

void world_start(World* world, uint32_t seed) {
  world_clear(world);
  world->random = seed * 2654435761u | 1;
  for (int side = 0; side < TEAM_COUNT; ++side) {
    Vec base = {side ? MAP_SIZE - 24 : 24, middle.y};
    world->teams[side] = (Team){.gold = 200, .morale = 0.8f, .base = base, .rally = middle};
    for (int i = 0; i < 99; ++i) spawn(world, side, (Role)(i % ROLE_COUNT));
  }
  for (int i = 0; i < MINE_COUNT; ++i) open_mine(world, &world->mines[i], i % TEAM_COUNT);
}

static int research_needed(int level) { return 600 + 250 * level; }

static void update_team(Team* team) {
  team->morale += (1 - team->morale) * 0.002f;
  if (team->research < research_needed(team->level)) return;
  team->research -= research_needed(team->level);
  team->level += 1;
  if (team->level >= 3) team->gold += 150;
}

static void heal_at_base(World* world, int side) {
  Unit* near[MAX_FOUND];
  int count = grid_query(world, world->teams[side].base, 12, near);
  for (int i = 0; i < count; ++i) {
    Unit* unit = near[i];
    if (unit->team == side && unit->health > 0 && unit->health < role_stats[unit->role].health)
      unit->health += 1;
  }
}

static void strike_lightning(World* world) {
  Unit* near[MAX_FOUND];
  int count = grid_query(world, random_near(&world->random, middle, 30), 9, near);
  for (int i = 0; i < count; ++i) {
    near[i]->health -= 10 + random_below(&world->random, 15);
    near[i]->cooldown += 20;
  }
}

static int is_stormy(int tick) { return tick % 2600 >= 2300; }

void world_step(World* world) {
  world->tick += 1;
  grid_rebuild(world);
  for (int i = 0; i < world->unit_count; ++i) {
    Unit* unit = world->units[i];
    if (unit->cooldown > 0) unit->cooldown -= 1;
    if (unit->role == WORKER) {
      update_worker(world, unit);
    } else {
      update_fighter(world, unit);
    }
  }
  update_arrows(world);
  for (int side = 0; side < TEAM_COUNT; ++side) {
    update_team(&world->teams[side]);
    if (world->tick % 10 == 0) heal_at_base(world, side);
  }
  if (is_stormy(world->tick) && world->tick % 15 == 0) strike_lightning(world);
  for (int i = 0; i < MINE_COUNT; ++i) {
    if (world->mines[i].gold == 0 && world->tick % 200 == 0)
      open_mine(world, &world->mines[i], i % TEAM_COUNT);
  }
  remove_dead(world);
}
