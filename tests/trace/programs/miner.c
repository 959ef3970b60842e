/* A game in C. It is built as a plug-in, and as a program that serves itself. A command is a JSON
 * object such as {"depth":3}. A negative depth is rejected, and a depth of 99 crashes. */

#include <replay/fields.h>
#include <string.h>

typedef struct {
  int ore;
  float pace;
} Mine;
REPLAY_STRUCT(Mine, REPLAY_FIELD(Mine, ore), REPLAY_FIELD(Mine, pace));

typedef struct {
  int depth;
} Dig;
REPLAY_STRUCT(Dig, REPLAY_FIELD(Dig, depth));

static Mine mine;
static int* volatile nowhere;
static char* volatile rubble = (char[128]){0};

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){"miner", "1", "", 10, 1, "json", "packed"};
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)game, (void)config, (void)host;
  mine = (Mine){(int)seed, 1};
}

__attribute__((noinline)) static void dig(int depth) {
  if (depth == 99) *nowhere = depth;
  mine.ore += depth * 3;
  memset(rubble, 1, (size_t)depth);
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  (void)game;
  for (size_t index = 0; index < tick->command_count; ++index) {
    const replay_command* command = &tick->commands[index];
    Dig order = {0};
    host->read_fields(host, REPLAY_TYPE(Dig), &order, command->payload, command->size);
    if (order.depth < 0) host->reject(host, index, "it is above the ground, which holds no ore");
    if (order.depth > 0) dig(order.depth);
  }
  host->mark(host, "the shift has ended, and the miners go home");
  mine.pace *= 0.5F;
}

static void view(void* game, replay_host* host) {
  (void)game;
  host->write_fields(host, REPLAY_TYPE(Mine), &mine);
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {REPLAY_ABI_VERSION, .start = start, .step = step,
                                       .describe = describe, .view = view};
  return &plugin;
}

#ifdef SERVES_ITSELF
int main(void) { return replay_serve(replay_get_plugin(), NULL) == 0 ? 0 : 1; }
#endif
