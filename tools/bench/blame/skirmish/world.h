/* Skirmish: two teams mine gold, train an army, and fight over the middle of the map. */
#pragma once

#include "maths.h"

enum { MAP_SIZE = 128, CELL_SIZE = 4, GRID_SIZE = MAP_SIZE / CELL_SIZE };
enum { TEAM_COUNT = 2, MINE_COUNT = 10, MAX_UNITS = 240, MAX_ARROWS = 128, MAX_FOUND = 48 };

typedef enum Role { WORKER, SOLDIER, ARCHER, ROLE_COUNT } Role;

typedef struct Stats {
  int cost, health, damage, reload;
  float speed, reach;
} Stats;

typedef struct Mine {
  int id, gold;
  Vec position;
} Mine;

typedef struct Unit {
  int id, team;
  Role role;
  Vec position;
  int health, cooldown, cargo, kills;
  struct Unit* target;
  Mine* mine;
  struct Unit* next_in_cell;
} Unit;

typedef struct Arrow {
  int id, team, damage, ticks_left;
  Vec position, velocity;
  Unit* archer;
} Arrow;

typedef struct Team {
  int gold, research, level, losses;
  float morale;
  Vec base, rally;
} Team;

typedef struct World {
  uint32_t random;
  int tick, next_id, unit_count, arrow_count;
  Team teams[TEAM_COUNT];
  Mine mines[MINE_COUNT];
  Unit* units[MAX_UNITS];
  Arrow arrows[MAX_ARROWS];
  Unit* grid[GRID_SIZE][GRID_SIZE]; /* It is built anew in each tick. */
} World;

extern const Stats role_stats[ROLE_COUNT];

void grid_rebuild(World* world);
/* Fills `found` with at most MAX_FOUND units, and returns how many. */
int grid_query(const World* world, Vec centre, float radius, Unit** found);

void walk_towards(World* world, Unit* unit, Vec goal);
void update_worker(World* world, Unit* unit);

void update_fighter(World* world, Unit* unit);
void update_arrows(World* world);
void remove_dead(World* world);

void world_start(World* world, uint32_t seed);
void world_clear(World* world);
void world_step(World* world);
/* Returns 0 if the team lacks the gold or the room. */
int train_unit(World* world, int side, Role role);
