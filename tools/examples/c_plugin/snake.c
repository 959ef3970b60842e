/* Snake as a plug-in. A command is the JSON string "up", "right", "down" or "left". The state is
 * described once, and that gives its hash, its save and its load. */

#include <replay/fields.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 16, CELLS = SIDE * SIDE };

typedef enum { UP, RIGHT, DOWN, LEFT } Heading;

typedef struct {
  uint32_t random;
  Heading heading;
  uint32_t food;
  uint32_t deaths;
  uint32_t length;
  uint32_t body[CELLS]; /* Cells, from the head on. */
} Snake;

/* clang-format off */
REPLAY_ENUM(headings, REPLAY_NAME_AS(UP, "up"), REPLAY_NAME_AS(RIGHT, "right"),
                      REPLAY_NAME_AS(DOWN, "down"), REPLAY_NAME_AS(LEFT, "left"));
REPLAY_VALUE(Heading, REPLAY_NAMES(headings));
REPLAY_STRUCT(Snake,
  REPLAY_FIELD(Snake, random),
  REPLAY_FIELD(Snake, heading, REPLAY_NAMES(headings)),
  REPLAY_FIELD(Snake, food),
  REPLAY_FIELD(Snake, deaths),
  REPLAY_ARRAY(Snake, body, REPLAY_COUNT(Snake, length)));
/* clang-format on */

static int covers(const Snake* snake, uint32_t cell, uint32_t length) {
  for (uint32_t index = 0; index < length; ++index) {
    if (snake->body[index] == cell) return 1;
  }
  return 0;
}

static void drop_food(Snake* snake) {
  snake->random = snake->random * 1664525U + 1013904223U;
  snake->food = (snake->random >> 16) % CELLS;
  while (covers(snake, snake->food, snake->length)) snake->food = (snake->food + 1) % CELLS;
}

static void hatch(Snake* snake) {
  *snake = (Snake){.random = snake->random, .heading = RIGHT, .deaths = snake->deaths, .length = 3};
  for (uint32_t index = 0; index < snake->length; ++index)
    snake->body[index] = CELLS / 2 + 8 - index;
  drop_food(snake);
}

/* The board wraps round. */
static uint32_t next_cell(uint32_t cell, Heading heading) {
  static const uint32_t across[] = {0, 1, 0, SIDE - 1};
  static const uint32_t down[] = {SIDE - 1, 0, 1, 0};
  return (cell / SIDE + down[heading]) % SIDE * SIDE + (cell + across[heading]) % SIDE;
}

/* Why not, or null. */
static const char* turn(Snake* snake, const replay_command* command, replay_host* host) {
  Heading heading = snake->heading;
  if (host->read_fields(host, REPLAY_TYPE(Heading), &heading, command->payload, command->size))
    return "that is not a heading";
  if (next_cell(snake->body[0], heading) == snake->body[1]) return "a snake cannot turn back";
  snake->heading = heading;
  return NULL;
}

static void start(void* game, uint64_t seed, const char* config, replay_host* host) {
  if (config[0] != '\0') host->fail(host, "snake has no settings; leave out the config");
  *(Snake*)game = (Snake){.random = (uint32_t)(seed ^ seed >> 32)};
  hatch(game);
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  Snake* snake = game;
  for (size_t index = 0; index < tick->command_count; ++index) {
    const char* reason = turn(snake, &tick->commands[index], host);
    if (reason != NULL) host->reject(host, index, reason);
  }
  const uint32_t head = next_cell(snake->body[0], snake->heading);
  if (covers(snake, head, snake->length - 1) || snake->length == CELLS - 1) {
    host->mark(host, "game over");
    ++snake->deaths;
    hatch(snake);
    return;
  }
  if (head == snake->food) ++snake->length;
  for (uint32_t index = snake->length - 1; index > 0; --index) {
    snake->body[index] = snake->body[index - 1];
  }
  snake->body[0] = head;
  if (head == snake->food) drop_food(snake);
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){.name = "snake",
                        .version = "1",
                        .ticks = 8,
                        .seconds = 1,
                        .command_schema = "json",
                        .state_schema = "packed"};
}

static void* create(replay_host* host) {
  (void)host;
  return calloc(1, sizeof(Snake));
}

static void save(void* game, replay_host* host) {
  host->write_fields(host, REPLAY_TYPE(Snake), game);
}

static int load(void* game, const void* json, size_t size, replay_host* host) {
  Snake snake = {0};
  const char* problem = host->read_fields(host, REPLAY_TYPE(Snake), &snake, json, size);
  /* A save may come from anyone. */
  if (problem == NULL && (snake.length < 3 || snake.length >= CELLS))
    problem = "that is not a saved snake";
  if (problem == NULL) *(Snake*)game = snake;
  if (problem != NULL) host->fail(host, problem);
  return 1;
}

static void draw_picture(void* game, replay_host* host) {
  const Snake* snake = game;
  char text[128];
  int size = snprintf(text, sizeof text,
                      "{\"width\":%d,\"height\":%d,\"shapes\":[{\"shape\":\"circle\","
                      "\"x\":%u,\"y\":%u,\"color\":\"#c22\",\"label\":\"food\"}",
                      SIDE, SIDE, snake->food % SIDE, snake->food / SIDE);
  host->write(host, text, (size_t)size);
  for (uint32_t index = 0; index < snake->length; ++index) {
    size = snprintf(text, sizeof text, ",{\"x\":%u,\"y\":%u,\"color\":\"%s\",\"label\":\"%s\"}",
                    snake->body[index] % SIDE, snake->body[index] / SIDE,
                    index == 0 ? "#142" : "#2a6", index == 0 ? "head" : "body");
    host->write(host, text, (size_t)size);
  }
  host->write(host, "]}", 2);
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION,
                                       .start = start,
                                       .step = step,
                                       .describe = describe,
                                       .create = create,
                                       .destroy = free,
                                       .save = save,
                                       .load = load,
                                       .draw_picture = draw_picture};
  return &plugin;
}
