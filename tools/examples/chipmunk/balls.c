/* Balls that fall into a bowl, on the physics library Chipmunk, as a plug-in. The command
 * {"x":3,"radius":1} drops a ball, and the config {"gravity":-4} is for a lighter world. */

#include <chipmunk/chipmunk.h>
#include <replay/fields.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BALLS = 1000, WALLS = 2 };

typedef struct {
  cpSpace* space;
  cpShape* shapes[WALLS + MOST_BALLS];
  int shape_count;
} Game;

/* ---- The description of the state. Chipmunk's bodies are opaque, so it goes through getters. */

/* clang-format off */
typedef struct { cpVect position, velocity; } Motion;
static void get_motion(const cpBody* body, Motion* motion) {
  *motion = (Motion){cpBodyGetPosition(body), cpBodyGetVelocity(body)};
}
static int id_of(const cpBody* body) { return (int)(intptr_t)cpBodyGetUserData(body); }
static void each_body(void* game, replay_visit visit, void* context) {
  cpSpaceEachBody(((Game*)game)->space, (cpSpaceBodyIteratorFunc)visit, context);
}

REPLAY_STRUCT(cpVect, REPLAY_FIELD(cpVect, x), REPLAY_FIELD(cpVect, y));
REPLAY_STRUCT(Motion,
  REPLAY_FIELD_OF(Motion, position, cpVect),
  REPLAY_FIELD_OF(Motion, velocity, cpVect));
REPLAY_OPAQUE(cpBody,
  REPLAY_GETTER(cpBody, id, id_of),
  REPLAY_GETTERS(cpBody, Motion, get_motion),
  REPLAY_GETTER(cpBody, angle, cpBodyGetAngle),
  REPLAY_GETTER(cpBody, spin, cpBodyGetAngularVelocity),
  REPLAY_GETTER(cpBody, mass, cpBodyGetMass));
REPLAY_STRUCT(Game, REPLAY_EACH(bodies, cpBody, each_body));

/* ---- The description of the config and the command. */

typedef struct { double gravity; } Config;
typedef struct { double x, radius; } Drop;
REPLAY_STRUCT(Config, REPLAY_FIELD(Config, gravity));
REPLAY_STRUCT(Drop, REPLAY_FIELD(Drop, x), REPLAY_FIELD(Drop, radius));
/* clang-format on */

/* ---- The game. */

static void add_shape(Game* game, cpShape* shape) {
  cpShapeSetFriction(shape, 0.7);
  cpShapeSetElasticity(shape, 0.6);
  game->shapes[game->shape_count++] = cpSpaceAddShape(game->space, shape);
}

static void clear(Game* game) {
  if (game->space != NULL) cpSpaceFree(game->space);
  for (int index = 0; index < game->shape_count; ++index) {
    if (index >= WALLS) cpBodyFree(cpShapeGetBody(game->shapes[index]));
    cpShapeFree(game->shapes[index]);
  }
  *game = (Game){0};
}

static void start(void* handle, uint64_t seed, const char* json, replay_host* host) {
  (void)seed;
  Config config = {.gravity = -10};
  const char* problem = host->read_fields(host, REPLAY_TYPE(Config), &config, json, strlen(json));
  if (problem != NULL) host->fail(host, problem);
  Game* game = handle;
  clear(game);
  game->space = cpSpaceNew();
  cpSpaceSetGravity(game->space, cpv(0, config.gravity));
  cpBody* ground = cpSpaceGetStaticBody(game->space);
  add_shape(game, cpSegmentShapeNew(ground, cpv(-20, 10), cpvzero, 1));
  add_shape(game, cpSegmentShapeNew(ground, cpvzero, cpv(20, 10), 1));
}

/* Why not, or null. */
static const char* drop_ball(Game* game, Drop drop) {
  if (!(cpfabs(drop.x) <= 20 && drop.radius >= 0.1 && drop.radius <= 5)) return "it would not fit";
  if (game->shape_count == WALLS + MOST_BALLS) return "the bowl is full";
  const cpFloat mass = drop.radius * drop.radius;
  cpBody* body = cpBodyNew(mass, cpMomentForCircle(mass, 0, drop.radius, cpvzero));
  /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
  cpBodySetUserData(body, (cpDataPointer)(intptr_t)(game->shape_count - WALLS));
  cpBodySetPosition(body, cpv(drop.x, 15));
  add_shape(game, cpCircleShapeNew(cpSpaceAddBody(game->space, body), drop.radius, cpvzero));
  return NULL;
}

static void step(void* game, const replay_tick* tick, replay_host* host) {
  for (size_t index = 0; index < tick->command_count; ++index) {
    const replay_command* command = &tick->commands[index];
    Drop drop = {.radius = 1};
    const char* problem =
        host->read_fields(host, REPLAY_TYPE(Drop), &drop, command->payload, command->size);
    const char* reason = problem != NULL ? "that is no drop" : drop_ball(game, drop);
    if (reason != NULL) host->reject(host, index, reason);
  }
  cpSpaceStep(((Game*)game)->space, 1.0 / 60);
}

/* There is no save: Chipmunk also keeps its contacts from step to step, and does not show them. */
static void view(void* game, replay_host* host) {
  host->write_fields(host, REPLAY_TYPE(Game), game);
}

static void describe(void* game, replay_info* info, replay_host* host) {
  (void)game, (void)host;
  *info = (replay_info){.name = "balls", .command_schema = "json", .state_schema = "packed"};
}

static void* create(replay_host* host) {
  (void)host;
  return calloc(1, sizeof(Game));
}

static void destroy(void* game) {
  clear(game);
  free(game);
}

const replay_plugin* replay_get_plugin(void) {
  static const replay_plugin plugin = {.abi_version = REPLAY_ABI_VERSION,
                                       .start = start,
                                       .step = step,
                                       .describe = describe,
                                       .create = create,
                                       .destroy = destroy,
                                       .view = view};
  return &plugin;
}
