/* A game with no commands, in which the tests plant bugs. It prints its state by hand, or describes
 * it if DESCRIBED is set. */

#include <replay/fields.h>
#include <stdio.h>
#include <stdlib.h>

#define PRICE 7

enum { TREES = 8 };

typedef struct {
  int id;
  int apples;
  float sap;
} Tree;

typedef struct {
  int gold;
  Tree trees[TREES];
} Orchard;

static Orchard orchard;
static unsigned dice;
static int frost; /* It is no part of the state. */
static char rent[8];

static int roll(int sides) {
  dice = dice * 1103515245U + 12345U;
  return (int)(dice >> 16) % sides;
}

static void grow(Tree* tree) {
  tree->sap += 0.25F;
  if (tree->sap < 3) return;
  tree->sap = 0;
  tree->apples += 1 + roll(1000);
}

static void harvest(Tree* tree) {
  orchard.gold += tree->apples * PRICE;
  tree->apples = 0;
}

static void changeWeather(int64_t tick) {
  if (tick == 60) frost = 40;
  if (tick == 70) orchard.gold -= frost;
}

/* The C library keeps the rent, so no trace shows its value. */
static void payRent(int64_t tick) {
  if (tick == 2) snprintf(rent, sizeof rent, "%d", 12);
  if (tick == 400) orchard.gold -= (int)strtol(rent, NULL, 10);
}

int locusts = 3, moles = 4, crows = 5;

static void letPestsIn(int64_t tick) {
  const int* pest = NULL;
  switch (tick - 80) {
    case 1:
      pest = &locusts;
      break;
    case 4:
      pest = &moles;
      break;
    case 6:
      pest = &crows;
      break;
    default:
      return;
  }
  orchard.gold -= *pest;
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)game, (void)config, (void)host;
  dice = (unsigned)seed;
  frost = 0;
  orchard.gold = 100;
  for (int id = 0; id < TREES; ++id) orchard.trees[id] = (Tree){id, 0, (float)id / 4};
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  (void)game, (void)host;
  for (int id = 0; id < TREES; ++id) grow(&orchard.trees[id]);
  if (tick->number % 30 == 29) harvest(&orchard.trees[tick->number / 30 % TREES]);
  changeWeather(tick->number);
  payRent(tick->number);
  letPestsIn(tick->number);
}

#ifdef DESCRIBED
#define STATE_SCHEMA "packed"

REPLAY_STRUCT(Tree, REPLAY_FIELD(Tree, id), REPLAY_FIELD(Tree, apples), REPLAY_FIELD(Tree, sap));
REPLAY_STRUCT(Orchard, REPLAY_FIELD(Orchard, gold), REPLAY_ARRAY_OF(Orchard, trees, Tree));

static void view(void* game, replay_host* host) {
  (void)game;
  host->write_fields(host, REPLAY_TYPE(Orchard), &orchard);
}
#else
#define STATE_SCHEMA "json"

static void view(void* game, replay_host* host) {
  (void)game;
  char text[1024];
  int size = sprintf(text, "{\"gold\":%d,\"trees\":[", orchard.gold);
  for (const Tree* tree = orchard.trees; tree < orchard.trees + TREES; ++tree) {
    size += sprintf(text + size, "{\"id\":%d,\"apples\":%d,\"sap\":%g},", tree->id, tree->apples,
                    (double)tree->sap);
  }
  size += sprintf(text + size - 1, "],\"size\":%d}", TREES) - 1;
  host->write(host, text, (size_t)size);
}
#endif

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){"orchard", "1", "", 10, 1, "json", STATE_SCHEMA};
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {REPLAY_ABI_VERSION, .start = start, .step = step,
                                       .describe = describe, .view = view};
  return &plugin;
}
