/* The game as a plug-in. With -DJSON_BY_HAND it prints its state, and does not describe it. */
#include <replay/fields.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

/* clang-format off */
REPLAY_STRUCT(Vec, REPLAY_FIELD(Vec, x), REPLAY_FIELD(Vec, y));

#ifndef JSON_BY_HAND
REPLAY_STRUCT(Mine, REPLAY_FIELD(Mine, id), REPLAY_FIELD(Mine, gold),
  REPLAY_FIELD_OF(Mine, position, Vec));
REPLAY_STRUCT(Unit, REPLAY_FIELD(Unit, id), REPLAY_FIELD(Unit, team), REPLAY_FIELD(Unit, role),
  REPLAY_FIELD_OF(Unit, position, Vec), REPLAY_FIELD(Unit, health), REPLAY_FIELD(Unit, cooldown),
  REPLAY_FIELD(Unit, cargo), REPLAY_FIELD(Unit, kills),
  REPLAY_FIELD(Unit, target, REPLAY_TARGET(Unit)), REPLAY_FIELD(Unit, mine, REPLAY_TARGET(Mine)));
REPLAY_STRUCT(Arrow, REPLAY_FIELD(Arrow, id), REPLAY_FIELD(Arrow, team),
  REPLAY_FIELD(Arrow, damage), REPLAY_FIELD(Arrow, ticks_left),
  REPLAY_FIELD_OF(Arrow, position, Vec), REPLAY_FIELD_OF(Arrow, velocity, Vec),
  REPLAY_FIELD(Arrow, archer, REPLAY_TARGET(Unit)));
REPLAY_STRUCT(Team, REPLAY_FIELD(Team, gold), REPLAY_FIELD(Team, research),
  REPLAY_FIELD(Team, level), REPLAY_FIELD(Team, losses), REPLAY_FIELD(Team, morale),
  REPLAY_FIELD_OF(Team, rally, Vec));
REPLAY_STRUCT(World, REPLAY_FIELD(World, random), REPLAY_FIELD(World, tick),
  REPLAY_FIELD(World, next_id), REPLAY_ARRAY_OF(World, teams, Team),
  REPLAY_ARRAY_OF(World, mines, Mine),
  REPLAY_ARRAY_OF(World, units, Unit, REPLAY_COUNT(World, unit_count)),
  REPLAY_ARRAY_OF(World, arrows, Arrow, REPLAY_COUNT(World, arrow_count)));
#endif
/* clang-format on */

#ifdef JSON_BY_HAND
#define STATE_SCHEMA "json"

__attribute__((format(printf, 2, 3))) static void print(replay_host* host, const char* format,
                                                        ...) {
  char text[256];
  va_list values;
  va_start(values, format);
  int size = vsnprintf(text, sizeof text, format, values);
  va_end(values);
  host->write(host, text, (size_t)size);
}

static void view(void* game, replay_host* host) {
  const World* world = game;
  print(host, "{\"random\":%u,\"tick\":%d,\"next_id\":%d,\"teams\":[", world->random, world->tick,
        world->next_id);
  for (int i = 0; i < TEAM_COUNT; ++i) {
    const Team* team = &world->teams[i];
    print(host,
          "%s{\"gold\":%d,\"research\":%d,\"level\":%d,\"losses\":%d,\"morale\":%.9g,"
          "\"rally\":[%.9g,%.9g]}",
          i ? "," : "", team->gold, team->research, team->level, team->losses, team->morale,
          team->rally.x, team->rally.y);
  }
  print(host, "],\"mines\":[");
  for (int i = 0; i < MINE_COUNT; ++i) {
    const Mine* mine = &world->mines[i];
    print(host, "%s{\"id\":%d,\"gold\":%d,\"x\":%.9g,\"y\":%.9g}", i ? "," : "", mine->id,
          mine->gold, mine->position.x, mine->position.y);
  }
  print(host, "],\"units\":[");
  for (int i = 0; i < world->unit_count; ++i) {
    const Unit* unit = world->units[i];
    print(host,
          "%s{\"id\":%d,\"team\":%d,\"role\":%d,\"x\":%.9g,\"y\":%.9g,\"health\":%d,"
          "\"cooldown\":%d,\"cargo\":%d,\"kills\":%d,\"target\":%d,\"mine\":%d}",
          i ? "," : "", unit->id, unit->team, (int)unit->role, unit->position.x, unit->position.y,
          unit->health, unit->cooldown, unit->cargo, unit->kills,
          unit->target ? unit->target->id : -1, unit->mine ? unit->mine->id : -1);
  }
  print(host, "],\"arrows\":[");
  for (int i = 0; i < world->arrow_count; ++i) {
    const Arrow* arrow = &world->arrows[i];
    print(host,
          "%s{\"id\":%d,\"team\":%d,\"damage\":%d,\"ticks_left\":%d,\"x\":%.9g,\"y\":%.9g,"
          "\"velocity\":[%.9g,%.9g],\"archer\":%d}",
          i ? "," : "", arrow->id, arrow->team, arrow->damage, arrow->ticks_left, arrow->position.x,
          arrow->position.y, arrow->velocity.x, arrow->velocity.y,
          arrow->archer ? arrow->archer->id : -1);
  }
  print(host, "]}");
}
#else
#define STATE_SCHEMA "packed"

static void view(void* game, replay_host* host) {
  host->write_fields(host, REPLAY_TYPE(World), game);
}
#endif

/* A command trains a unit, or else moves the team's rally point. */
typedef struct Order {
  int train;
  Vec rally;
} Order;
REPLAY_STRUCT(Order, REPLAY_FIELD(Order, train), REPLAY_FIELD_OF(Order, rally, Vec));

static void step(void* game, const replay_tick* tick, replay_host* host) {
  World* world = game;
  for (size_t i = 0; i < tick->command_count; ++i) {
    const replay_command* command = &tick->commands[i];
    int side = strcmp(command->source, "p1") != 0;
    Order order = {.train = -1};
    if (host->read_fields(host, REPLAY_TYPE(Order), &order, command->payload, command->size) ||
        order.train >= ROLE_COUNT) {
      host->reject(host, i, "no such order");
    } else if (order.train < 0) {
      world->teams[side].rally = order.rally;
    } else if (!train_unit(world, side, (Role)order.train)) {
      host->reject(host, i, "no gold or no room");
    }
  }
  world_step(world);
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)config, (void)host;
  world_start(game, (uint32_t)seed);
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){.name = "skirmish", .command_schema = "json", .state_schema = STATE_SCHEMA};
}

static void* create(replay_host* host) {
  (void)host;
  return calloc(1, sizeof(World));
}

static void destroy(void* game) {
  world_clear(game);
  free(game);
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION,
                                       .start = start,
                                       .step = step,
                                       .describe = describe,
                                       .create = create,
                                       .destroy = destroy,
                                       .view = view};
  return &plugin;
}
