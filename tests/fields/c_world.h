/* A state in C that uses every kind of line. c_world.c describes it. */
#ifndef REPLAY_TESTS_C_WORLD_H
#define REPLAY_TESTS_C_WORLD_H

#include <replay/fields.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { MOOD_CALM, MOOD_ANGRY } CMood;
typedef enum { SHAPE_NONE, SHAPE_CIRCLE, SHAPE_TEXT } CShapeKind;
typedef enum { THING_MONSTER = 1, THING_DOOR } CThingKind;

typedef struct {
  float x, y;
} CVec;

typedef struct CUnit {
  uint16_t id;
  bool alive;
  char name[8];
  uint8_t mood;
  CVec position;
  unsigned flying : 1;
  int lean : 3;
  struct CUnit* target;
  const int* frame;
  void (*think)(struct CUnit* unit);
  int16_t path[4];
  int steps;
} CUnit;

typedef struct {
  double radius;
} CCircle;
typedef struct {
  char* words;
} CText;
typedef struct {
  CShapeKind kind;
  union {
    CCircle circle;
    CText text;
  } as;
} CShape;

typedef struct CThing {
  struct CThing *previous, *next;
  CThingKind kind;
  int tics;
} CThing;
typedef struct CMonster {
  CThing thing;
  struct CMonster* enemy;
} CMonster;
typedef struct {
  CThing thing;
  int64_t height;
} CDoor;

typedef struct CLink {
  struct CLink* next;
} CLink;
typedef struct {
  int due;
  CLink link;
} CTimer;

typedef struct CTree {
  int value;
  struct CTree* child;
} CTree;

typedef struct {
  long tick;
  int8_t grid[2][3];
  CUnit units[4];
  CShape shapes[3];
  size_t shape_count;
  CThing things;
  CLink* timers;
  float* xs;
  CVec** spots;
  uint8_t length;
  CTree* tree;
  CMonster* hunted;
} CWorld;

extern int c_level;
extern const int c_frames[3];
void c_wander(CUnit* unit);

const replay_type* c_world_type(void);
/* CShape, as a command. */
const replay_type* c_shape_type(void);
/* CMood, as a whole command. */
const replay_type* c_mood_type(void);
/* A CVec that is seen only through functions: with setters, and without. */
const replay_type* c_opaque_type(bool has_setters);
/* Descriptions with a fault, for an index from 0 on. Null after the last. */
const replay_type* c_wrong_type(size_t index);

#ifdef __cplusplus
}
#endif

#endif
