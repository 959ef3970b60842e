/* `recorder FILE TICKS` records the game of plugin.c in the loop that the first release's manual
 * showed, which checks no result, and prints the total. Then it reads the file back. */

#include <inttypes.h>
#include <replay/replay.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t total;

static void step(const replay_tick* tick) {
  for (size_t position = 0; position < tick->command_count; ++position) {
    const int64_t amount = strtoll(tick->commands[position].payload, NULL, 10);
    if (amount > 0) total += amount;
  }
}

static uint64_t hash(void) { return (uint64_t)total * 0x9e3779b97f4a7c15U; }

static void set_keyframe(replay_recorder* recorder) {
  char save[32];
  char view[32];
  const int save_size = snprintf(save, sizeof save, "%" PRId64, total);
  const int view_size = snprintf(view, sizeof view, "{\"total\":%" PRId64 "}", total);
  replay_recorder_set_keyframe(recorder, save, save_size, view, view_size);
}

static int record(const char* path, long ticks) {
  const replay_header header = {REPLAY_ABI_VERSION,
                                {"sums", "1", "no mods", 10, 1, "json", "json"}};
  replay_recorder* recorder = replay_recorder_open(path, &header, 0);
  for (long tick = 0; tick < ticks; ++tick) {
    replay_recorder_add(recorder, "p1", tick == 2 ? "-1" : "10", 2);
    step(replay_recorder_begin_tick(recorder, -1));
    replay_recorder_set_hash(recorder, hash());
    if (tick == 2) replay_recorder_reject(recorder, 0, "it is negative");
    if (tick == 3) replay_recorder_mark(recorder, "a bookmark", 0);
    if (replay_recorder_wants_keyframe(recorder) || tick == ticks - 1) set_keyframe(recorder);
  }
  const int result = replay_recorder_finish(recorder);
  replay_recorder_close(recorder);
  printf("total %" PRId64 "\n", total);
  return result;
}

/* Plays the second half, from a keyframe if there is one. */
static int play(const char* path) {
  replay_reader* reader = replay_reader_open(path, REPLAY_ABI_VERSION);
  replay_bytes save = {0};
  if (replay_reader_seek(reader, replay_reader_tick_count(reader) / 2, &save) != 0) return -1;
  total = save.data ? strtoll(save.data, NULL, 10) : (int64_t)replay_reader_header(reader)->seed;
  int agreed = 0;
  for (const replay_tick* tick; replay_reader_next(reader, &tick) == 1;) {
    step(tick);
    agreed += replay_reader_has_hash(reader) && !replay_reader_hash_differs(reader, hash());
  }
  printf("%d hashes agree; complete %d\n", agreed, replay_reader_is_complete(reader));
  replay_reader_close(reader);
  return 0;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  if (record(arguments[1], strtol(arguments[2], NULL, 10)) == 0 && play(arguments[1]) == 0)
    return 0;
  printf("%s\n", replay_last_error());
  return 1;
}
