/* A game to debug, as a plug-in and as a program. FAULT names what goes wrong in tick 7. */

#include <pthread.h>
#include <replay/fields.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  int id;
  int marks[5];
  int weight;
} Sack;

typedef struct {
  int grain;
  float speed;
  int stones;
  int count;
  Sack* sacks;
} Mill;

REPLAY_STRUCT(Sack, REPLAY_FIELD(Sack, id), REPLAY_ARRAY(Sack, marks), REPLAY_FIELD(Sack, weight));
REPLAY_STRUCT(Mill, REPLAY_FIELD(Mill, grain), REPLAY_FIELD(Mill, speed),
              REPLAY_FIELD(Mill, stones),
              REPLAY_SPAN_OF(Mill, sacks, Sack, REPLAY_COUNT(Mill, count)));

static Mill mill;
static volatile int spins = 1;
static volatile int* volatile nowhere;

static int has_fault(const char* name) {
  const char* fault = getenv("FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

static void* idle(void* unused) {
  while (spins) pause();
  return unused;
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)game, (void)seed, (void)config, (void)host;
  mill = (Mill){.grain = -100, .stones = 2};
  if (has_fault("start")) abort();
  pthread_t thread;
  if (has_fault("thread")) pthread_create(&thread, NULL, idle, NULL);
}

__attribute__((noinline)) static void pour(int amount) { mill.grain += amount; /* pours */ }

static void fill_sack(void) {
  mill.sacks = calloc(1, sizeof(Sack));
  mill.count = 1;
  mill.sacks->id = 5;
  mill.sacks->weight = 40; /* fills */
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  (void)game, (void)host;
  pour(1);
  pour(tick->number == 7 && has_fault("sum") ? 20 : 2);
  mill.speed += 0.5F;
  if (mill.count > 0) --mill.sacks->weight;
  if (tick->number != 7) return;
  puts("the wheel creaks");
  fill_sack();
  if (has_fault("crash")) *nowhere = 0; /* crashes */
  if (has_fault("hang")) {
    while (spins) { /* hangs */
    }
  }
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){
      .name = "mill", .ticks = 1, .seconds = 1, .command_schema = "json", .state_schema = "packed"};
}

static void view(void* game, replay_host* host) {
  (void)game;
  host->write_fields(host, REPLAY_TYPE(Mill), &mill);
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION,
                                       .start = start,
                                       .step = step,
                                       .describe = describe,
                                       .view = view};
  return &plugin;
}

#ifdef SERVES
int main(void) { return replay_serve(replay_get_plugin(), NULL); }
#endif
