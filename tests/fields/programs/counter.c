/* A tiny game, in several builds. PRINTS_JSON gives the build from before it was described,
 * REORDERS and RENAMES change only its description, and SLIPS_AT is the tick of a bug. */

#include <replay/fields.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SLIPS_AT
#define SLIPS_AT (-1)
#endif
#ifndef RENAMES
#define RENAMES "score"
#endif

typedef struct {
  int ticks;
  int score;
  int seat;
} Counter;

#ifdef PRINTS_JSON
#define SCHEMA "json"

static void view(void* game, replay_host* host) {
  const Counter* counter = game;
  char text[64];
  const int size = snprintf(text, sizeof text, "{\"ticks\":%d,\"score\":%d,\"seat\":%d}",
                            counter->ticks, counter->score, counter->seat);
  host->write(host, text, (size_t)size);
}
#else
#define SCHEMA "packed"

/* clang-format off */
REPLAY_ENUM(seats, REPLAY_NAME_AS(1, "Margarethe"));
#ifdef REORDERS
REPLAY_STRUCT(Counter,
  REPLAY_FIELD(Counter, seat, REPLAY_NAMES(seats)),
  REPLAY_FIELD(Counter, score),
  REPLAY_FIELD(Counter, ticks));
#else
REPLAY_STRUCT(Counter,
  REPLAY_FIELD(Counter, ticks),
  REPLAY_FIELD(Counter, score, REPLAY_AS(RENAMES)),
  REPLAY_FIELD(Counter, seat, REPLAY_NAMES(seats)));
#endif
/* clang-format on */

static void view(void* game, replay_host* host) {
  host->write_fields(host, REPLAY_TYPE(Counter), game);
}
#endif

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)seed, (void)config, (void)host;
  *(Counter*)game = (Counter){0};
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  Counter* counter = game;
  (void)host;
  ++counter->ticks;
  counter->score += tick->number == SLIPS_AT ? 3 : 2;
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){.name = "counter", .command_schema = "json", .state_schema = SCHEMA};
}

static void* create(replay_host* host) {
  (void)host;
  return calloc(1, sizeof(Counter));
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION,
                                       .start = start,
                                       .step = step,
                                       .describe = describe,
                                       .create = create,
                                       .destroy = free,
                                       .view = view};
  return &plugin;
}
