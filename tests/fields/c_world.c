#include "c_world.h"

#include <stdlib.h>

int c_level;
const int c_frames[3] = {10, 20, 30};
void c_wander(CUnit* unit) { ++unit->steps; }

#define HEAP REPLAY_ALLOCATOR(calloc, free)

/* clang-format off */
REPLAY_ENUM(moods, REPLAY_NAME_AS(MOOD_CALM, "calm"), REPLAY_NAME(MOOD_ANGRY));
REPLAY_ENUM(thoughts, REPLAY_FUNCTION(c_wander));
REPLAY_VALUE(CMood, REPLAY_NAMES(moods));
REPLAY_STRUCT(CVec, REPLAY_FIELD(CVec, x), REPLAY_FIELD(CVec, y));
REPLAY_STRUCT(CUnit,
  REPLAY_FIELD(CUnit, id),
  REPLAY_FIELD(CUnit, name, REPLAY_AS("label")),
  REPLAY_FIELD(CUnit, mood, REPLAY_NAMES(moods)),
  REPLAY_FIELD_OF(CUnit, position, CVec),
  REPLAY_BITS(CUnit, flying),
  REPLAY_BITS(CUnit, lean, REPLAY_SIGNED),
  REPLAY_FIELD(CUnit, target, REPLAY_TARGET(CUnit)),
  REPLAY_FIELD(CUnit, frame, REPLAY_TABLE(c_frames)),
  REPLAY_FIELD(CUnit, think, REPLAY_NAMES(thoughts)),
  REPLAY_ARRAY(CUnit, path, REPLAY_COUNT(CUnit, steps)));
REPLAY_STRUCT(CCircle, REPLAY_FIELD(CCircle, radius));
REPLAY_STRUCT(CText, REPLAY_FIELD(CText, words, HEAP));
REPLAY_STRUCT(CShape,
  REPLAY_TAG(CShape, kind, REPLAY_AS("type")),
  REPLAY_EMPTY_CASE(SHAPE_NONE, REPLAY_AS("none")),
  REPLAY_CASE(SHAPE_CIRCLE, CShape, as.circle, CCircle, REPLAY_AS("circle")),
  REPLAY_CASE(SHAPE_TEXT, CShape, as.text, CText, REPLAY_AS("text")));
REPLAY_DECLARE(CThing);
REPLAY_STRUCT(CMonster, REPLAY_FIELD(CMonster, enemy, REPLAY_TARGET(CMonster)));
REPLAY_STRUCT(CDoor, REPLAY_BASE(CDoor, thing, CThing), REPLAY_FIELD(CDoor, height));
REPLAY_STRUCT(CThing,
  REPLAY_TAG(CThing, kind),
  REPLAY_FIELD(CThing, tics),
  REPLAY_SUBTYPE(THING_MONSTER, CMonster),
  REPLAY_SUBTYPE(THING_DOOR, CDoor));
REPLAY_STRUCT(CTimer, REPLAY_FIELD(CTimer, due));
REPLAY_STRUCT(CTree, REPLAY_FIELD(CTree, value), REPLAY_FIELD_OF(CTree, child, CTree, HEAP));
REPLAY_STRUCT(CWorld,
  REPLAY_FIELD(REPLAY_GLOBAL, c_level),
  REPLAY_FIELD(CWorld, tick),
  REPLAY_GRID(CWorld, grid),
  REPLAY_ARRAY_OF(CWorld, units, CUnit, REPLAY_LIVE(CUnit, alive)),
  REPLAY_FIELD(CWorld, shape_count),
  REPLAY_ARRAY_OF(CWorld, shapes, CShape, REPLAY_COUNT(CWorld, shape_count)),
  REPLAY_LIST(CWorld, things, CThing, next, REPLAY_CIRCULAR, REPLAY_PREVIOUS(CThing, previous), HEAP),
  REPLAY_LINKS(CWorld, timers, CTimer, link, CLink, next, HEAP),
  REPLAY_SPAN(CWorld, xs, REPLAY_COUNT(CWorld, length), HEAP),
  REPLAY_SPAN_OF(CWorld, spots, CVec, REPLAY_COUNT(CWorld, length), HEAP),
  REPLAY_FIELD_OF(CWorld, tree, CTree, HEAP),
  REPLAY_FIELD(CWorld, hunted, REPLAY_TARGET(CMonster), REPLAY_WEAK));

typedef struct Hidden Hidden;
typedef Hidden Sealed;
static void get_vec(const Hidden* hidden, CVec* vec) { *vec = *(const CVec*)hidden; }
static void set_vec(Hidden* hidden, const CVec* vec) { *(CVec*)hidden = *vec; }
static double sum_of(const Hidden* hidden) { return ((const CVec*)hidden)->x + ((const CVec*)hidden)->y; }
static const char* side_of(Hidden* hidden) { return ((CVec*)hidden)->x < 0 ? "left" : "right"; }
static void twice(void* hidden, replay_visit visit, void* context) {
  for (int turn = 1; turn <= 2; ++turn) visit(&(CVec){((CVec*)hidden)->x, (float)turn}, context);
}
REPLAY_OPAQUE(Hidden,
  REPLAY_ACCESSORS(Hidden, CVec, get_vec, set_vec),
  REPLAY_GETTER(Hidden, sum, sum_of, REPLAY_DERIVED),
  REPLAY_GETTER(Hidden, label, side_of, REPLAY_DERIVED),
  REPLAY_EACH(copies, CVec, twice, REPLAY_DERIVED));
REPLAY_OPAQUE(Sealed, REPLAY_GETTERS(Sealed, CVec, get_vec));

typedef CUnit Repeated, Borrowed, Untyped, Overlapping, Outside, FloatCount;
typedef CWorld Uncounted, TooSmall;
REPLAY_STRUCT(Repeated, REPLAY_FIELD(Repeated, id), REPLAY_FIELD(Repeated, mood, REPLAY_AS("id")));
REPLAY_STRUCT(Borrowed, REPLAY_FIELD(CVec, x));
REPLAY_STRUCT(Untyped, REPLAY_FIELD(Untyped, target));
REPLAY_STRUCT(Overlapping, REPLAY_FIELD_OF(Overlapping, position, CVec), REPLAY_FIELD(Overlapping, position.x));
REPLAY_STRUCT(Outside, {.name = "far", .offset = 4000, .extent = 4, .size = 4, .kind = REPLAY_KIND_SIGNED});
REPLAY_STRUCT(FloatCount, REPLAY_ARRAY(FloatCount, path, REPLAY_COUNT(FloatCount, position.x)));
REPLAY_STRUCT(Uncounted, REPLAY_SPAN(Uncounted, xs));
REPLAY_STRUCT(TooSmall, REPLAY_FIELD_OF(TooSmall, things, CThing));
/* clang-format on */

const replay_type* c_world_type(void) { return REPLAY_TYPE(CWorld); }
const replay_type* c_shape_type(void) { return REPLAY_TYPE(CShape); }
const replay_type* c_mood_type(void) { return REPLAY_TYPE(CMood); }
const replay_type* c_opaque_type(bool has_setters) {
  return has_setters ? REPLAY_TYPE(Hidden) : REPLAY_TYPE(Sealed);
}

const replay_type* c_wrong_type(size_t index) {
  static const replay_type* const types[] = {
      REPLAY_TYPE(Repeated),    REPLAY_TYPE(Borrowed), REPLAY_TYPE(Untyped),
      REPLAY_TYPE(Overlapping), REPLAY_TYPE(Outside),  REPLAY_TYPE(FloatCount),
      REPLAY_TYPE(Uncounted),   REPLAY_TYPE(TooSmall), NULL};
  return types[index];
}
