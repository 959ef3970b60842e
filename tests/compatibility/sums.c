/* The game that recorded most of files/. A command is a JSON number, which is added to a total
 * unless it is negative; 100 also saves the game. */

#include <inttypes.h>
#include <replay/replay.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void* create(replay_host* host) {
  (void)host;
  return calloc(1, sizeof(int64_t));
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){"sums", "1", "no mods", 10, 1, "json", "json"};
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  if (strstr(config, "bad") != NULL) host->fail(host, "the config is bad");
  *(int64_t*)game = (int64_t)seed;
}

static size_t print(char text[32], const char* format, const void* game) {
  return (size_t)snprintf(text, 32, format, *(const int64_t*)game);
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  for (size_t position = 0; position < tick->command_count; ++position) {
    const int64_t amount = strtoll(tick->commands[position].payload, NULL, 10);
    if (amount < 0) host->reject(host, position, "it is negative");
    if (amount > 0) *(int64_t*)game += amount;
    if (amount == 13) host->break_invariant(host, "unlucky");
    if (amount == 100) {
      char text[32];
      host->save_game(host, "slot", text, print(text, "%" PRId64, game));
      host->mark(host, "saved");
    }
  }
}

static uint64_t hash(void* game, replay_host* host) {
  (void)host;
  return (uint64_t)(*(int64_t*)game) * 0x9e3779b97f4a7c15U;
}

static void save(void* game, replay_host* host) {
  char text[32];
  host->write(host, text, print(text, "%" PRId64, game));
}

static void view(void* game, replay_host* host) {
  char text[32];
  host->write(host, text, print(text, "{\"total\":%" PRId64 "}", game));
}

static int load(void* game, const void* text, size_t size, replay_host* host) {
  (void)size, (void)host;
  *(int64_t*)game = strtoll(text, NULL, 10);
  return 1;
}

static void* create_ai(void* game, const char* source, const char* style, uint64_t seed,
                       replay_host* host) {
  (void)game, (void)source, (void)style, (void)seed;
  return create(host);
}

static void propose(void* player, int64_t tick, replay_host* host) {
  (void)player;
  if (tick % 4 == 0) host->write(host, "2", 1);
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {
      REPLAY_ABI_VERSION, 0,       start, step, hash, describe, create, free, save, load, view,
      create_ai,          propose, free};
  return &plugin;
}
