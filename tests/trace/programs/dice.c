/* A game whose generator notes each draw. LUCKY is the lowest roll that gives another. It is a
 * plug-in, and with SERVES a program. It copies its state to the stack to show it. */
#include <replay/fields.h>
#include <replay/note.h>

#ifndef LUCKY
#define LUCKY 6
#endif

static uint32_t number;
static int score;

static int roll(void) {
  number = number * 1664525 + 1013904223;
  const int result = (int)(number >> 16) % 6 + 1;
  REPLAY_NOTE("roll", result);
  return result;
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  (void)game, (void)seed, (void)config, (void)host;
  number = 1;
  score = 1000;
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  (void)game, (void)tick, (void)host;
  const int first = roll();
  score += first;
  if (first >= LUCKY) score += roll();
  REPLAY_NOTE("half", (float)score / 2);
  REPLAY_NOTE("bits", number);
  REPLAY_NOTE("luck", first >= LUCKY ? "good" : "none");
}

typedef struct {
  int score;
} Shown;
REPLAY_STRUCT(Shown, REPLAY_FIELD(Shown, score));

static void view(void* game, replay_host* host) {
  (void)game;
  const Shown shown = {score};
  host->write_fields(host, REPLAY_TYPE(Shown), &shown);
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  info->state_schema = "packed";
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
