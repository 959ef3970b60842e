/* Describes a game's types, with a line for each field. The library then reads the game's objects
 * in place, and fills them from JSON. docs/state.md explains it.
 *
 * In C, use the macros below. They need C11, or C99 with GCC or Clang. In C++20, use
 * replay::Fields, which this header then brings in. Both give the same plain data. */
#ifndef REPLAY_FIELDS_H
#define REPLAY_FIELDS_H

#include "replay/replay.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Calls for a game that links libreplay_c. A plug-in uses host->write_fields and
 * host->read_fields. A description must stay as it is for as long as it is in use. ---- */

/* As replay_recorder_set_state. The header's state_schema must be "packed" or "json". */
REPLAY_API int replay_recorder_set_fields(replay_recorder* recorder, const replay_type* type,
                                          const void* state, int can_load);
/* As replay_recorder_add, with the JSON that `command` stands for. */
REPLAY_API int replay_recorder_add_fields(replay_recorder* recorder, const char* source,
                                          const replay_type* type, const void* command);
/* Reads a command, a config or a save into `object`, which must be valid or all zeros. Fields that
 * the JSON lacks keep their values. */
REPLAY_API int replay_read_fields(const replay_type* type, void* object, const void* json,
                                  size_t size);
/* As replay_reader_hash_differs, with the hash of `state` that this replay's header asks for. */
REPLAY_API int replay_reader_fields_differ(replay_reader* reader, const replay_type* type,
                                           const void* state);

/* A function that goes through a collection calls this with each object. */
typedef void (*replay_visit)(void* object, void* context);

/* ---- The data of a description. The macros and replay::Fields fill it in. ---- */

/* What a line is to its struct. */
enum replay_role {
  REPLAY_ROLE_FIELD,
  REPLAY_ROLE_BASE,    /* Its fields count as the struct's own. */
  REPLAY_ROLE_TAG,     /* An integer that says which case applies. */
  REPLAY_ROLE_CASE,    /* More fields, inside the struct. */
  REPLAY_ROLE_SUBTYPE, /* More fields, in a larger object that contains the struct. */
  REPLAY_ROLE_WHOLE    /* The type is this one value, and no struct. */
};

/* How a line's values are reached. */
enum replay_shape {
  REPLAY_SHAPE_VALUE,
  REPLAY_SHAPE_BITS,
  REPLAY_SHAPE_GETTER, /* `get` returns the value. */
  REPLAY_SHAPE_COPY,   /* `get` fills a struct, and `set` takes one. */
  REPLAY_SHAPE_ARRAY,
  REPLAY_SHAPE_SPAN,
  REPLAY_SHAPE_LIST,
  REPLAY_SHAPE_EACH,
  /* The rest go through `container`. */
  REPLAY_SHAPE_ACCESSOR,
  REPLAY_SHAPE_SEQUENCE,
  REPLAY_SHAPE_MAP,
  REPLAY_SHAPE_OPTIONAL,
  REPLAY_SHAPE_STRING
};

/* What each of a line's values is. */
enum replay_kind {
  REPLAY_KIND_OTHER, /* An option must say what it points to. */
  REPLAY_KIND_BOOL,
  REPLAY_KIND_SIGNED,
  REPLAY_KIND_UNSIGNED,
  REPLAY_KIND_LONG, /* These two are stored in 64 bits, since their width differs by system. */
  REPLAY_KIND_UNSIGNED_LONG,
  REPLAY_KIND_REAL,
  REPLAY_KIND_CHARS,
  REPLAY_KIND_C_STRING,
  REPLAY_KIND_OBJECT,
  REPLAY_KIND_POINTER /* Null, or an object that is shown here. */
};

typedef void (*replay_function)(void);
typedef struct replay_line replay_line;

/* The name of an enum's value or of a function. A list of them ends with a null name. */
typedef struct replay_name {
  const char* name;
  int64_t value;
  replay_function function;
} replay_name;

/* The functions of a C++ container or getter. Those that it lacks are null. */
typedef struct replay_container {
  void* (*data)(void* container, size_t* count);
  void (*each)(const replay_line* line, void* container, replay_visit visit, void* context);
  /* The value of a getter that returns an integer. */
  int64_t (*integer)(const replay_line* line, void* object);
  /* Lets `visit` change a getter's value. */
  void (*edit)(const replay_line* line, void* object, replay_visit visit, void* context);
  /* Replaces the content with `count` new elements. */
  void (*reset)(void* container, size_t count);
  /* Lets `visit` fill a key, and returns the entry that has it, which it adds if need be. */
  void* (*entry)(void* map, replay_visit visit, void* context);
  /* Gives a smart pointer an object from a line's `create`, or null. */
  void (*adopt)(void* pointer, void* object);
} replay_container;

struct replay_line {
  const char* name;
  const char* as;    /* It replaces the name. */
  const char* owner; /* The struct that the line was written for, or null. */
  int role;
  int shape;
  int kind;
  ptrdiff_t offset;
  const void* global; /* It replaces the offset. */
  size_t extent;      /* The bytes that the line takes in its struct. */
  size_t size;        /* Of each value. */
  const replay_type* type;
  int64_t tag; /* Of a case. */

  size_t length;
  size_t columns;
  const replay_line* count;
  const replay_line* capacity;
  const replay_line* live;

  size_t link; /* Where in a list's element the links point. */
  const replay_line* next;
  const replay_line* previous;
  int has_sentinel;
  int is_circular;

  const replay_name* names;
  int takes_any_value; /* A number that has no name, or a text with no room for a zero. */
  const replay_type* target;
  int is_weak;
  const void* table;
  size_t table_length;
  size_t table_stride;

  const void* mask; /* A struct in which only the bit-field's bits are set. */
  int is_signed;
  replay_function get;
  replay_function set;
  void (*each)(void* object, replay_visit visit, void* context);
  int is_derived;
  void* (*allocate)(size_t count, size_t size);
  void (*release)(void* memory);

  /* In C++, what a line holds has a line of its own. */
  const replay_line* element;
  const replay_line* key;
  const replay_container* container;
  const void* closure;
  int is_copy; /* A getter's value does not outlast the visit. */
  void* (*create)(void);
};

struct replay_type {
  uint32_t abi_version; /* REPLAY_ABI_VERSION. */
  const char* name;
  size_t size;              /* 0 if it is not known. */
  const replay_line* lines; /* They end with a null name. */
  int has_constructor;      /* Its bytes must not be zeroed. */
};

#ifdef __cplusplus
}

#include "replay/fields_builder.h"

#else

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-sizeof-expression) */

/* ---- Types. Write these outside any function. `T` is a name that typedef gave. ---- */

/* The description of T, to pass to the library. */
#define REPLAY_TYPE(T) (&replay_type_##T)
/* REPLAY_STRUCT(T, lines...) describes a struct. */
#define REPLAY_STRUCT(T, ...) REPLAY_DEFINE_(T, sizeof(T), __VA_ARGS__)
/* The same for a type whose members are hidden, and whose lines are all getters. */
#define REPLAY_OPAQUE(T, ...) REPLAY_DEFINE_(T, 0, __VA_ARGS__)
/* Describes a state that is all in globals, under any name. Its object is null. */
#define REPLAY_GLOBALS(name, ...) REPLAY_DEFINE_(name, 0, __VA_ARGS__)
/* REPLAY_VALUE(T, options...) describes a number or an enum that is a whole command. */
#define REPLAY_VALUE(...) REPLAY_VALUE_(__VA_ARGS__, )
/* Lets a line refer to a type that is described further down. */
#define REPLAY_DECLARE(T) static const replay_type replay_type_##T

/* REPLAY_ENUM(name, names...) lists the names of an enum's values, or of functions. */
#define REPLAY_ENUM(name, ...) static const replay_name \
  replay_names_##name[REPLAY_ENDED_(replay_name, __VA_ARGS__)] = {__VA_ARGS__}
#define REPLAY_NAME(constant) {.name = #constant, .value = (constant)}
#define REPLAY_NAME_AS(constant, text) {.name = (text), .value = (constant)}
#define REPLAY_FUNCTION(f) {.name = #f, .function = (replay_function)(f)}

/* ---- Lines. `S` is the struct, or REPLAY_GLOBAL if the member is a global variable. Options
 * may follow the arguments. Each _OF form is for a described T, or for a pointer to one that is to
 * be shown in this place. The others are for numbers, bools, text and references. ---- */

/* (S, member) and (S, member, T): one value. An array of char and a char* are text. */
#define REPLAY_FIELD(...) REPLAY_FIELD_(__VA_ARGS__, )
#define REPLAY_FIELD_OF(...) REPLAY_FIELD_OF_(__VA_ARGS__, )
/* (S, member) and (S, member, T): an array. */
#define REPLAY_ARRAY(...) REPLAY_ARRAY_(__VA_ARGS__, )
#define REPLAY_ARRAY_OF(...) REPLAY_ARRAY_OF_(__VA_ARGS__, )
/* (S, member) and (S, member, T): an array of two dimensions. */
#define REPLAY_GRID(...) REPLAY_GRID_(__VA_ARGS__, )
#define REPLAY_GRID_OF(...) REPLAY_GRID_OF_(__VA_ARGS__, )
/* (S, member) and (S, member, T): a pointer to an array. It needs REPLAY_COUNT or REPLAY_LENGTH. */
#define REPLAY_SPAN(...) REPLAY_SPAN_(__VA_ARGS__, )
#define REPLAY_SPAN_OF(...) REPLAY_SPAN_OF_(__VA_ARGS__, )
/* (S, head, T, next): a linked list. The head points to the first T, or is a T that is no element. */
#define REPLAY_LIST(...) REPLAY_LIST_(__VA_ARGS__, )
/* (S, head, T, link, Link, next): an intrusive list. T's member `link` is a Link, and its `next`
 * points to the next element's link. The head is a Link, or points to the first. */
#define REPLAY_LINKS(...) REPLAY_LINKS_(__VA_ARGS__, )
/* (name, T, each): the objects that `void each(void* s, replay_visit visit, void* context)` gives. */
#define REPLAY_EACH(...) REPLAY_EACH_(__VA_ARGS__, )
/* (S, member): a bit-field. Add REPLAY_SIGNED if it has a sign. */
#define REPLAY_BITS(...) REPLAY_BITS_(__VA_ARGS__, )
/* (S, name, get): the number, text or reference that `get(S*)` returns. */
#define REPLAY_GETTER(...) REPLAY_GETTER_(__VA_ARGS__, )
/* (S, T, get): the fields of the T that `void get(S*, T*)` fills in. They count as S's own. */
#define REPLAY_GETTERS(...) REPLAY_GETTERS_(__VA_ARGS__, )
/* The same, and a load gives the T to `void set(S*, const T*)`. */
#define REPLAY_ACCESSORS(S, T, getter, setter) \
  REPLAY_GETTERS_(S, T, getter, .set = REPLAY_CHECKED_(setter, (S*)0, (T*)0))
/* The fields of a member, which count as S's own. */
#define REPLAY_BASE(S, member, T) REPLAY_FIELD_OF_(S, member, T, .role = REPLAY_ROLE_BASE)

/* A struct of several types has a tag, and a case for each of the tag's values.
 * (S, member): the integer that says which case applies. */
#define REPLAY_TAG(...) REPLAY_FIELD_(__VA_ARGS__, .role = REPLAY_ROLE_TAG)
/* The same for an integer that `get(S*)` returns. */
#define REPLAY_TAG_BY(S, name, get) REPLAY_GETTER_(S, name, get, .role = REPLAY_ROLE_TAG)
/* (value, S, member, T): the object also has the fields of this member of a union. */
#define REPLAY_CASE(value, ...) REPLAY_CASE_(#value, value, __VA_ARGS__, )
/* (value, T): the object is really a T, which begins with an S, and also has T's fields. */
#define REPLAY_SUBTYPE(value, ...) REPLAY_SUBTYPE_(#value, value, __VA_ARGS__, )
/* (value): the object has no more fields. */
#define REPLAY_EMPTY_CASE(...) REPLAY_EMPTY_CASE_(__VA_ARGS__, )

/* ---- Options. ---- */

/* Gives a field or a case another name. Tools know an object by its fields "id" and "label". */
#define REPLAY_AS(text) .as = (text)
/* Shows an integer or a function pointer by a name from REPLAY_ENUM. */
#define REPLAY_NAMES(name) .names = replay_names_##name
/* Lets JSON give an enum a number that has no name. */
#define REPLAY_ANY_NUMBER .takes_any_value = 1
/* Lets JSON fill all of a char[N], so that no zero ends its text. */
#define REPLAY_UNTERMINATED .takes_any_value = 1
#define REPLAY_SIGNED .is_signed = 1
/* The value follows from the others, so a load leaves it alone. */
#define REPLAY_DERIVED .is_derived = 1

/* The pointer refers to a T that is shown elsewhere. It is stored as that one's id or position. */
#define REPLAY_TARGET(T) .target = &replay_type_##T
/* The reference may outlive its target, and is then stored as null. */
#define REPLAY_WEAK .is_weak = 1
/* The pointer points into a constant array, and is stored as its index. */
#define REPLAY_TABLE(array) .table = &(array)[0], \
  .table_length = sizeof(array) / sizeof((array)[0]), .table_stride = sizeof((array)[0])

/* The member that says how many elements are in use, or how many a span has room for. */
#define REPLAY_COUNT(S, member) .count = &(const replay_line)REPLAY_FIELD_(S, member, )
#define REPLAY_CAPACITY(S, member) .capacity = &(const replay_line)REPLAY_FIELD_(S, member, )
/* A span always has this many elements. */
#define REPLAY_LENGTH(constant) .length = (constant)
/* Only the elements count for which T's member, or `get(T*)`, is not 0. */
#define REPLAY_LIVE(T, member) .live = &(const replay_line)REPLAY_FIELD_(T, member, )
#define REPLAY_LIVE_IF(T, get) .live = &(const replay_line)REPLAY_GETTER_(T, get, get, )
/* A list's last link points to its head or first element, and is not null. */
#define REPLAY_CIRCULAR .is_circular = 1
/* A list's backward link, which a load sets. */
#define REPLAY_PREVIOUS(Link, member) .previous = &(const replay_line)REPLAY_FIELD_(Link, member, )
/* The field owns its memory, which a load may replace. The functions work as calloc and free. */
#define REPLAY_ALLOCATOR(allocator, releaser) .allocate = (allocator), .release = (releaser)

/* ---- The rest is how the macros work. ---- */

#ifdef __GNUC__
#define REPLAY_GENERIC_ __extension__ _Generic
#else
#define REPLAY_GENERIC_ _Generic
#endif

/* These give their first form for a struct's member, and their second for REPLAY_GLOBAL. */
#define REPLAY_SECOND_(first, second, ...) second
#define REPLAY_CHOOSE_(...) REPLAY_SECOND_(__VA_ARGS__)
#define REPLAY_IN_(S, m) REPLAY_CHOOSE_(REPLAY_IN_##S, REPLAY_MEMBER_IN_, ~)(S, m)
#define REPLAY_AT_(S, m) REPLAY_CHOOSE_(REPLAY_AT_##S, REPLAY_MEMBER_AT_, ~)(S, m)
#define REPLAY_IN_REPLAY_GLOBAL ~, REPLAY_GLOBAL_IN_
#define REPLAY_AT_REPLAY_GLOBAL ~, REPLAY_GLOBAL_AT_
#define REPLAY_MEMBER_IN_(S, m) (((S*)0)->m)
#define REPLAY_GLOBAL_IN_(S, m) (m)
#define REPLAY_MEMBER_AT_(S, m) .owner = #S, .offset = offsetof(S, m)
#define REPLAY_GLOBAL_AT_(S, m) .global = &(m)

/* `first` is m[0] for an array, which does not compile if m is a pointer. */
#define REPLAY_PLACE_(S, m, first) \
  .name = #m, REPLAY_AT_(S, first), .extent = sizeof(REPLAY_IN_(S, m))
#define REPLAY_KIND_(e, text) REPLAY_GENERIC_((e), _Bool: REPLAY_KIND_BOOL, \
  char: REPLAY_KIND_SIGNED, signed char: REPLAY_KIND_SIGNED, short: REPLAY_KIND_SIGNED, \
  int: REPLAY_KIND_SIGNED, long: REPLAY_KIND_LONG, long long: REPLAY_KIND_SIGNED, \
  unsigned char: REPLAY_KIND_UNSIGNED, unsigned short: REPLAY_KIND_UNSIGNED, \
  unsigned: REPLAY_KIND_UNSIGNED, unsigned long: REPLAY_KIND_UNSIGNED_LONG, \
  unsigned long long: REPLAY_KIND_UNSIGNED, float: REPLAY_KIND_REAL, double: REPLAY_KIND_REAL, \
  char*: (text), const char*: (text), default: REPLAY_KIND_OTHER)
#define REPLAY_PLAIN_(e) .size = sizeof(e), .kind = REPLAY_KIND_(e, REPLAY_GENERIC_(&(e), \
  char**: REPLAY_KIND_C_STRING, const char**: REPLAY_KIND_C_STRING, \
  char* const*: REPLAY_KIND_C_STRING, const char* const*: REPLAY_KIND_C_STRING, \
  default: REPLAY_KIND_CHARS))
/* This does not compile unless `e` is a T or points to one. */
#define REPLAY_EITHER_(e, T, object, pointer) REPLAY_GENERIC_(&(e), T*: (object), \
  const T*: (object), T**: (pointer), const T**: (pointer), T* const*: (pointer), \
  const T* const*: (pointer))
#define REPLAY_OBJECT_(e, T) .size = sizeof(e), .type = &replay_type_##T, \
  .kind = REPLAY_EITHER_(e, T, REPLAY_KIND_OBJECT, REPLAY_KIND_POINTER)
/* The function, once the compiler has checked that it takes these arguments. */
#define REPLAY_CHECKED_(f, ...) \
  REPLAY_GENERIC_((f(__VA_ARGS__), 0), default: (replay_function)(f))
#define REPLAY_LENGTH_(array) (sizeof(array) / sizeof((array)[0]))
/* The length of a list with the zeros that end it. Appending those would forbid a last comma. */
#define REPLAY_ENDED_(Entry, ...) (sizeof((const Entry[]){__VA_ARGS__}) / sizeof(Entry) + 1)

#define REPLAY_DEFINE_(T, bytes, ...) static const replay_type replay_type_##T = \
  {REPLAY_ABI_VERSION, #T, bytes, \
   (const replay_line[REPLAY_ENDED_(replay_line, __VA_ARGS__)]){__VA_ARGS__}, 0}
#define REPLAY_VALUE_(T, ...) REPLAY_STRUCT(T, {.name = #T, .role = REPLAY_ROLE_WHOLE, \
  .extent = sizeof(T), REPLAY_PLAIN_(*(T*)0), __VA_ARGS__})
#define REPLAY_FIELD_(S, m, ...) \
  {REPLAY_PLACE_(S, m, m), REPLAY_PLAIN_(REPLAY_IN_(S, m)), __VA_ARGS__}
#define REPLAY_FIELD_OF_(S, m, T, ...) \
  {REPLAY_PLACE_(S, m, m), REPLAY_OBJECT_(REPLAY_IN_(S, m), T), __VA_ARGS__}
#define REPLAY_IS_ARRAY_(S, m) REPLAY_PLACE_(S, m, m[0]), .shape = REPLAY_SHAPE_ARRAY, \
  .length = REPLAY_LENGTH_(REPLAY_IN_(S, m))
#define REPLAY_ARRAY_(S, m, ...) \
  {REPLAY_IS_ARRAY_(S, m), REPLAY_PLAIN_(REPLAY_IN_(S, m)[0]), __VA_ARGS__}
#define REPLAY_ARRAY_OF_(S, m, T, ...) \
  {REPLAY_IS_ARRAY_(S, m), REPLAY_OBJECT_(REPLAY_IN_(S, m)[0], T), __VA_ARGS__}
#define REPLAY_IS_GRID_(S, m) REPLAY_PLACE_(S, m, m[0][0]), .shape = REPLAY_SHAPE_ARRAY, \
  .length = REPLAY_LENGTH_(REPLAY_IN_(S, m)), .columns = REPLAY_LENGTH_(REPLAY_IN_(S, m)[0])
#define REPLAY_GRID_(S, m, ...) \
  {REPLAY_IS_GRID_(S, m), REPLAY_PLAIN_(REPLAY_IN_(S, m)[0][0]), __VA_ARGS__}
#define REPLAY_GRID_OF_(S, m, T, ...) \
  {REPLAY_IS_GRID_(S, m), REPLAY_OBJECT_(REPLAY_IN_(S, m)[0][0], T), __VA_ARGS__}
/* The cast of the assignment, which is never made, does not compile if m is an array. */
#define REPLAY_IS_SPAN_(S, m) REPLAY_PLACE_(S, m, m), \
  .shape = REPLAY_GENERIC_(((void)(REPLAY_IN_(S, m) = 0), 0), default: REPLAY_SHAPE_SPAN)
#define REPLAY_SPAN_(S, m, ...) \
  {REPLAY_IS_SPAN_(S, m), REPLAY_PLAIN_(REPLAY_IN_(S, m)[0]), __VA_ARGS__}
#define REPLAY_SPAN_OF_(S, m, T, ...) \
  {REPLAY_IS_SPAN_(S, m), REPLAY_OBJECT_(REPLAY_IN_(S, m)[0], T), __VA_ARGS__}
#define REPLAY_IS_LIST_(S, m, T, Link, forward) REPLAY_PLACE_(S, m, m), \
  .shape = REPLAY_SHAPE_LIST, REPLAY_OBJECT_(*(T*)0, T), \
  .has_sentinel = REPLAY_EITHER_(REPLAY_IN_(S, m), Link, 1, 0), \
  .next = &(const replay_line){REPLAY_PLACE_(Link, forward, forward), \
    .kind = REPLAY_EITHER_(REPLAY_IN_(Link, forward), Link, 0, REPLAY_KIND_POINTER)}
#define REPLAY_LIST_(S, m, T, next, ...) {REPLAY_IS_LIST_(S, m, T, T, next), __VA_ARGS__}
#define REPLAY_LINKS_(S, m, T, member, Link, next, ...) {REPLAY_IS_LIST_(S, m, T, Link, next), \
  .link = REPLAY_GENERIC_(&REPLAY_IN_(T, member), Link*: offsetof(T, member)), __VA_ARGS__}
#define REPLAY_EACH_(m, T, function, ...) {.name = #m, .shape = REPLAY_SHAPE_EACH, \
  .kind = REPLAY_KIND_OBJECT, .type = &replay_type_##T, .each = (function), __VA_ARGS__}
#define REPLAY_BITS_(S, m, ...) {.name = #m, .owner = #S, .shape = REPLAY_SHAPE_BITS, \
  .size = sizeof(S), .mask = &(const S){.m = -1}, __VA_ARGS__}
#define REPLAY_GETTER_(S, m, f, ...) {.name = #m, .owner = #S, .shape = REPLAY_SHAPE_GETTER, \
  .size = sizeof(f((S*)0)), .kind = REPLAY_KIND_(f((S*)0), REPLAY_KIND_C_STRING), \
  .get = (replay_function)(f), __VA_ARGS__}
#define REPLAY_GETTERS_(S, T, f, ...) {.name = #f, .owner = #S, .role = REPLAY_ROLE_BASE, \
  .shape = REPLAY_SHAPE_COPY, REPLAY_OBJECT_(*(T*)0, T), \
  .get = REPLAY_CHECKED_(f, (S*)0, (T*)0), __VA_ARGS__}
#define REPLAY_CASE_(text, value, S, m, T, ...) {.name = (text), .role = REPLAY_ROLE_CASE, \
  .tag = (value), REPLAY_AT_(S, m), .extent = sizeof(T), REPLAY_OBJECT_(REPLAY_IN_(S, m), T), \
  __VA_ARGS__}
#define REPLAY_SUBTYPE_(text, value, T, ...) {.name = (text), .role = REPLAY_ROLE_SUBTYPE, \
  .tag = (value), REPLAY_OBJECT_(*(T*)0, T), __VA_ARGS__}
#define REPLAY_EMPTY_CASE_(value, ...) \
  {.name = #value, .role = REPLAY_ROLE_CASE, .tag = (value), __VA_ARGS__}

/* NOLINTEND(bugprone-macro-parentheses, bugprone-sizeof-expression) */
/* clang-format on */

#endif

#endif
