/* Vectors and random numbers. */
#pragma once

#include <math.h>
#include <stdint.h>

typedef struct Vec {
  float x, y;
} Vec;

static inline float clamp(float value, float low, float high) {
  if (value < low) return low;
  return value > high ? high : value;
}

static inline Vec vec_add(Vec a, Vec b) { return (Vec){a.x + b.x, a.y + b.y}; }
static inline Vec vec_sub(Vec a, Vec b) { return (Vec){a.x - b.x, a.y - b.y}; }
static inline Vec vec_scale(Vec v, float factor) { return (Vec){v.x * factor, v.y * factor}; }

static inline float distance_squared(Vec a, Vec b) {
  Vec between = vec_sub(a, b);
  return between.x * between.x + between.y * between.y;
}

static inline int is_within(Vec a, Vec b, float reach) {
  return distance_squared(a, b) <= reach * reach;
}

static inline Vec vec_limit(Vec v, float most) {
  float length = sqrtf(v.x * v.x + v.y * v.y);
  if (length <= most) return v;
  return vec_scale(v, most / length);
}

static inline uint32_t random_next(uint32_t* state) {
  uint32_t bits = *state;
  bits ^= bits << 13;
  bits ^= bits >> 17;
  bits ^= bits << 5;
  *state = bits;
  return bits;
}

static inline int random_below(uint32_t* state, int limit) {
  return (int)(random_next(state) % (uint32_t)limit);
}

static inline Vec random_near(uint32_t* state, Vec centre, float spread) {
  float x = (float)random_below(state, 2001) / 1000.0f - 1.0f;
  float y = (float)random_below(state, 2001) / 1000.0f - 1.0f;
  return vec_add(centre, vec_scale((Vec){x, y}, spread));
}
