/* The C side of ../cases_test.py. */
#define _POSIX_C_SOURCE 200809L
#include <replay/replay.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STATE "{\"ticks\":%ld,\"time\":%ld,\"total\":%ld}"

typedef struct tally {
  long ticks, time, total, reads;
  int owes_channel;
} tally;

static replay_recorder* recorder;

static int has(const char* trait) {
  char all[256], one[64];
  snprintf(all, sizeof all, " %s ", getenv("TRAITS"));
  snprintf(one, sizeof one, " %s ", trait);
  return strstr(all, one) != NULL;
}

static int now_has(const tally* game, const char* trait) {
  return game->ticks == 21 && has(trait) && !(has("ifwrong") && game->total == 21);
}

static void close_recorder(void) {
  replay_recorder_close(recorder);
  recorder = NULL;
}

static void give_channel(tally* game, replay_host* host) {
  char text[32];
  unsigned char bytes[8];
  uint64_t hash = 0;
  if (!game->owes_channel) return;
  game->owes_channel = 0;
  if (now_has(game, "spoilspart")) host->fail(host, "channels.sum is spoilt");
  replay_hash_json(text, sprintf(text, "%ld", game->total), &hash);
  for (int at = 0; at < 8; ++at) bytes[at] = hash >> (56 - 8 * at);
  host->hash_channel(host, "sum", bytes, sizeof bytes);
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){"tally", "3", has("nocontent") ? "" : "mods", 30, 1, "json", "json"};
}

static void start(void* data, uint64_t seed, const char* config, replay_host* host) {
  (void)seed;
  tally* game = data;
  *game = (tally){0};
  sscanf(config, "{\"from\":%ld", &game->total);
  if (has("startthrows")) host->fail(host, "boom");
}

static void step(void* data, const replay_tick* tick, replay_host* host) {
  tally* game = data;
  ++game->ticks;
  if (tick->microseconds > 0) game->time += tick->microseconds;
  for (size_t index = 0; index < tick->command_count; ++index) {
    const long number = atol(tick->commands[index].payload);
    if (number < 0) host->reject(host, index, "only upwards");
    if (number > 0) game->total += number;
  }
  game->total += now_has(game, "slips");
  if (now_has(game, "throws")) host->fail(host, "boom");
  if (game->ticks == 21) host->mark(host, "twenty");
  if (game->total > 1000) host->break_invariant(host, "too much");
  game->owes_channel = !has("nochannels");
  if (recorder == NULL) give_channel(game, host);
  if (now_has(game, "closes")) close_recorder();
}

static uint64_t hash(void* data, replay_host* host) {
  tally* game = data;
  give_channel(game, host);
  return game->total * 1000 + game->ticks;
}

static void save(void* data, replay_host* host) {
  tally* game = data;
  char text[128];
  ++game->reads;
  give_channel(game, host);
  host->write(host, text, sprintf(text, STATE, game->ticks, game->time, game->total));
  if (now_has(game, "spoils")) host->write(host, "]", 1);
}

static int load(void* data, const void* text, size_t size, replay_host* host) {
  tally* game = data;
  (void)size;
  sscanf(text, STATE, &game->ticks, &game->time, &game->total);
  if (has("forgets")) game->total = 0;
  if (has("loadthrows")) host->fail(host, "boom");
  return 1;
}

static void* create_ai(void* game, const char* source, const char* style, uint64_t seed,
                       replay_host* host) {
  (void)source, (void)style, (void)seed, (void)host;
  return game;
}

static void propose(void* ai, int64_t tick, replay_host* host) {
  (void)ai, (void)tick;
  host->write(host, "1", 1);
}

static int write_to(void* file, const void* data, size_t size) {
  return fwrite(data, 1, size, file) != size || fflush(file) != 0;
}

static tally game;
static replay_plugin table = {REPLAY_ABI_VERSION,   .start = start,         .step = step,
                              .describe = describe, .create_ai = create_ai, .propose = propose};
static replay_recorder_setup setup = {
    {REPLAY_ABI_VERSION}, .plugin = &table, .game = &game, .fork = fork};
static char options[1024];

static void set(char* name, char* value) {
  static replay_entry metadata, attachment;
  replay_header* header = &setup.header;
  const char* key = strchr(name, '.');
  if (strcmp(name, "seed") == 0) {
    header->seed = atol(value);
  } else if (strcmp(name, "first_tick") == 0) {
    header->first_tick = atol(value);
  } else if (strcmp(name, "config") == 0) {
    header->config = value;
  } else if (strcmp(name, "start_state") == 0) {
    header->start_state = (replay_bytes){value, strlen(value)};
  } else if (key != NULL && name[0] == 'm') {
    metadata = (replay_entry){key + 1, value + 1, strlen(value) - 2};
    header->metadata = &metadata;
    header->metadata_count = 1;
  } else if (key != NULL) {
    attachment = (replay_entry){key + 1, value + 1, strlen(value) - 2};
    header->attachments = &attachment;
    header->attachment_count = 1;
  } else {
    const size_t end = setup.options != NULL ? strlen(options) - 1 : 0;
    sprintf(options + end, "%c\"%s\":%s}", end > 0 ? ',' : '{', name, value);
    setup.options = options;
  }
}

/* Returns -1 if the call was refused or the game failed, and 1 if the recorder has a failure. */
static int run(const char* call, char* first, char* second, const char** text) {
  static char command[128], saves[100][128];
  if (strcmp(call, "set") == 0) set(first, second);
  if (strcmp(call, "stream") == 0) {
    setup.write = write_to;
    setup.write_context = fopen(first, "wb");
  }
  if (strcmp(call, "open") == 0 || strcmp(call, "stream") == 0) {
    setup.has_late_channels = 1;
    return (recorder = replay_recorder_start(first, &setup)) != NULL ? 0 : -1;
  }
  if (strcmp(call, "add") == 0) return replay_recorder_add(recorder, first, second, strlen(second));
  if (strcmp(call, "step") == 0) return replay_recorder_step(recorder, first ? atol(first) : -1);
  if (strcmp(call, "mark") == 0) return replay_recorder_mark(recorder, first, 0) != 0;
  if (strcmp(call, "attach") == 0) {
    return replay_recorder_attach(recorder, first, second, strlen(second)) != 0;
  }
  if (strcmp(call, "save") == 0)
    sprintf(saves[atoi(first)], STATE, game.ticks, game.time, game.total);
  if (strcmp(call, "load") == 0) load(&game, saves[atoi(first)], 0, NULL);
  if (strcmp(call, "rewind") == 0) return replay_recorder_rewind(recorder, atol(first));
  if (strcmp(call, "confirm") == 0) return replay_recorder_confirm(recorder, atol(first));
  if (strcmp(call, "desync") == 0) return replay_recorder_report_desync(recorder, atol(first));
  if (strcmp(call, "left") == 0) {
    sprintf(command, "%ld", (long)replay_recorder_ticks_left_out(recorder));
    *text = command;
  }
  if (strcmp(call, "finish") == 0) return replay_recorder_finish(recorder) != 0;
  if (strcmp(call, "close") == 0) close_recorder();
  if (strcmp(call, "limit") == 0) {
    sprintf(command, "prlimit --pid $PPID --fsize=%s:", first);
    return system(command);
  }
  if (strcmp(call, "verify") == 0) *text = replay_verify(first, &table, &game)->verdict;
  if (strcmp(call, "referee") == 0) {
    sprintf(command, "{\"values\":[\"%s\"],\"max_ticks\":40}", second);
    replay_ruling* ruling = replay_referee(first, &table, &game, &setup.header, command);
    if (ruling == NULL) return -1;
    sprintf(command, "%s,%s,%s", ruling->verdict, ruling->refused,
            ruling->value_count > 0 ? (const char*)ruling->values[0].data : "");
    *text = command;
    replay_ruling_free(ruling);
  }
  return strcmp(call, "serve") == 0 ? replay_serve(&table, &game) : 0;
}

int main(void) {
  static char script[1 << 16];
  char* rest = NULL;
  if (fread(script, 1, sizeof script - 1, fopen("script", "r")) == 0) return 1;
  *(has("noload") ? &table.view : &table.save) = save;
  if (!has("noload")) table.load = load;
  if (has("ownhash")) table.hash = hash;
  for (char* line = strtok_r(script, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    const char* call = strtok(line, " ");
    char* first = strtok(NULL, " ");
    const char* text = "";
    const int status = run(call, first, strtok(NULL, " "), &text);
    if (status != 0) text = replay_last_error();
    const char* outcome = status >= 0 ? "ok" : strstr(text, "boom") ? "threw" : "refused";
    printf("RESULT\t%s\t%ld\t%ld\t%s\n", outcome, game.total, game.reads, text);
  }
  close_recorder();
  return 0;
}
