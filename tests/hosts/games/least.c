/* The least plug-in that there can be, with its state in a global. Each macro spoils it. */

#include <replay/replay.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef VERSION
#define VERSION REPLAY_ABI_VERSION
#endif
#ifdef NO_ENTRY
#define replay_get_plugin another_name
#endif

void function_that_nothing_defines(void);

static uint64_t total;

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)game, (void)config, (void)host;
  total = seed;
#ifdef READS_CONTENT
  FILE* content = fopen(getenv("REPLAY_CONTENT"), "r");
  total += (uint64_t)fgetc(content);
  fclose(content);
#endif
#ifdef UNRESOLVED
  function_that_nothing_defines();
#endif
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  (void)game, (void)host;
  total += 1 + tick->command_count;
#ifdef FAILS
  if (tick->number == 7) host->fail(host, "out of units");
#endif
#ifdef CRASHES
  if (tick->number == 7) abort();
#endif
#ifdef OVERRUNS
  volatile char* row = malloc(7);
  row[tick->number % 8] = 1;
  free((char*)row);
#endif
#ifdef HANGS
  while (tick->number == 7) fflush(stdout);
#endif
#ifdef CHANNEL
  const unsigned char part = tick->number == CHANNEL;
  host->hash_channel(host, "physics", &part, 1);
#endif
#ifdef PRINTS
  puts("chatter");
#endif
#ifdef OVERREJECTS
  if (tick->number == 7) host->reject(host, 3, "no");
#endif
}

static uint64_t hash(void* game, replay_host* host) {
  (void)game, (void)host;
  return total * 0x9e3779b97f4a7c15U;
}

#ifdef DRAWS
static void draw_picture(void* game, replay_host* host) {
  static const unsigned char red_and_blue[] = {255, 0, 0, 0, 0, 255};
  (void)game;
  if (DRAWS == 1) host->set_image(host, 2, 1, red_and_blue);
  if (DRAWS == 2) host->fail(host, "out of ink");
  if (DRAWS == 3) host->write(host, "{\"shapes\":7}", 12);
  if (DRAWS == 4) host->set_image(host, 100000, 100000, red_and_blue);
  if (DRAWS == 5) host->set_image(host, 2, 1, NULL);
}
#endif

#ifdef CALLS
static void call(void* game, const char* name, const char* arguments, replay_host* host) {
  (void)game;
  if (strcmp(name, "echo") == 0) host->write(host, arguments, strlen(arguments));
  if (strcmp(name, "garble") == 0) host->write(host, "{", 1);
  if (strcmp(name, "refuse") == 0) host->fail(host, "not today");
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)info;
  replay_set_call(host, call);
}
#endif

const replay_plugin* replay_get_plugin(void) {
  static replay_plugin plugin = {
      .abi_version = VERSION, .start = start, .step = step, .hash = hash};
#ifdef DRAWS
  plugin.draw_picture = draw_picture;
#endif
#ifdef CALLS
  plugin.describe = describe;
#endif
#ifdef NO_HASH
  plugin.hash = NULL;
#endif
  return &plugin;
}
