/* Replay's C interface, both ways: a game as a plug-in that the tools load, and calls that record
 * and read replays from an engine's own loop. It is C99, and no exception crosses it.
 *
 * Strings are UTF-8 and end in a zero. What either side is handed lasts for the call, unless it
 * says otherwise. Set the fields that you do not use to zero. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Names the layout of the structs below. A release that changes one raises this, and goes on
 * serving plug-ins and callers of every earlier version in the layout that they know. */
#define REPLAY_ABI_VERSION 1

#if defined(__GNUC__)
#define REPLAY_EXPORT __attribute__((visibility("default")))
#else
#define REPLAY_EXPORT
#endif

/* Which game a replay is for. */
typedef struct replay_info {
  const char* name; /* Null for "game". */
  const char* version;
  const char* content; /* A fingerprint of external content, such as a ROM or mods. */
  uint32_t ticks;      /* So many ticks take so many seconds; zeros for 60 and 1. */
  uint32_t seconds;
  /* "json", "raw" (also null), or a Cap'n Proto struct's types as the text form writes them. */
  const char* command_schema;
  const char* state_schema;
} replay_info;

typedef struct replay_bytes {
  const void* data;
  size_t size;
} replay_bytes;

typedef struct replay_command {
  const char* source;
  const void* payload; /* JSON is followed by a zero, which `size` does not count. */
  size_t size;
} replay_command;

typedef struct replay_tick {
  int64_t number;
  int64_t microseconds; /* Its length in a game where that varies, and otherwise -1. */
  const replay_command* commands;
  size_t command_count;
} replay_tick;

/* ---- A plug-in. It needs this header only, and links nothing of ours. ---- */

/* How a plug-in answers. Each function copies what it is given. */
typedef struct replay_host replay_host;
struct replay_host {
  /* Fails the current call; return from it next. */
  void (*fail)(replay_host* host, const char* message);
  /* In save and view: appends to the state. In propose: adds one command. */
  void (*write)(replay_host* host, const void* data, size_t size);
  /* In step. `command` is a position in the tick, and must rise from call to call. */
  void (*reject)(replay_host* host, size_t command, const char* reason);
  void (*mark)(replay_host* host, const char* name);
  void (*break_invariant)(replay_host* host, const char* which);
  void (*save_game)(replay_host* host, const char* slot, const void* save, size_t size);
};

typedef struct replay_plugin {
  uint32_t abi_version; /* REPLAY_ABI_VERSION. */
  /* Not zero if instances share state. Further ones then run in processes of their own. */
  uint32_t has_globals;

  /* Required. start begins a game afresh, and may be called again; `config` may be empty. */
  void (*start)(void* game, uint64_t seed, const char* config, replay_host* host);
  void (*step)(void* game, const replay_tick* tick, replay_host* host);
  /* Most ticks store only the top 32 bits, so those must depend on all of the state. */
  uint64_t (*hash)(void* game, replay_host* host);

  /* The strings must last until the next call into this game. */
  void (*describe)(void* game, replay_info* info, replay_host* host);
  /* Without create, `game` is null and has_globals is taken to be set. */
  void* (*create)(replay_host* host);
  void (*destroy)(void* game);

  /* For keyframes, and so for seeking, cutting and differences by field. `save` is followed by a
   * zero. load comes after a start, and returns 0 if the game cannot load at all. */
  void (*save)(void* game, replay_host* host);
  int (*load)(void* game, const void* save, size_t size, replay_host* host);
  /* The state that is hashed and compared, where that is not the save. */
  void (*view)(void* game, replay_host* host);

  /* An AI reads the game and never changes it. create_ai returns null if there is none. */
  void* (*create_ai)(void* game, const char* source, const char* style, uint64_t seed,
                     replay_host* host);
  void (*propose)(void* ai, int64_t tick, replay_host* host);
  void (*destroy_ai)(void* ai);
} replay_plugin;

/* The one function that a plug-in defines. Its result lasts while the plug-in is loaded. */
REPLAY_EXPORT const replay_plugin* replay_get_plugin(void);

/* ---- Your own loop: link libreplay_c. Use a handle from one thread at a time. ----
 * A call that fails returns null or -1. */

/* Why this thread's last failed call did so. It lasts until the next failure. */
REPLAY_EXPORT const char* replay_last_error(void);

typedef struct replay_header {
  uint32_t abi_version; /* REPLAY_ABI_VERSION. */
  replay_info info;
  uint64_t seed;
  const char* config;
  int64_t first_tick;
  replay_bytes start_state; /* The save that a clip or a resumed game starts from, or null. */
} replay_header;

typedef struct replay_recorder replay_recorder;

/* Writes `path` in place, so a crash leaves a readable replay. */
REPLAY_EXPORT replay_recorder* replay_recorder_open(const char* path, const replay_header* header,
                                                    int overwrite);
/* Copies a command into the next tick. */
REPLAY_EXPORT int replay_recorder_add(replay_recorder* recorder, const char* source,
                                      const void* payload, size_t size);
/* Writes out the next tick. Apply the result's commands, which last until the next one. */
REPLAY_EXPORT const replay_tick* replay_recorder_begin_tick(replay_recorder* recorder,
                                                            int64_t microseconds);
/* These five are about the tick begun last. Give the very last one a keyframe too. */
REPLAY_EXPORT int replay_recorder_set_hash(replay_recorder* recorder, uint64_t hash);
REPLAY_EXPORT int replay_recorder_reject(replay_recorder* recorder, size_t command,
                                         const char* reason);
/* `by_game` is 0 for a person's bookmark. */
REPLAY_EXPORT int replay_recorder_mark(replay_recorder* recorder, const char* name, int by_game);
REPLAY_EXPORT int replay_recorder_wants_keyframe(const replay_recorder* recorder);
/* `view` is null where the save is what is hashed. */
REPLAY_EXPORT int replay_recorder_set_keyframe(replay_recorder* recorder, const void* save,
                                               size_t save_size, const void* view,
                                               size_t view_size);
/* Ends and packs the replay. Closing without this leaves it readable, but incomplete. */
REPLAY_EXPORT int replay_recorder_finish(replay_recorder* recorder);
REPLAY_EXPORT void replay_recorder_close(replay_recorder* recorder);

typedef struct replay_reader replay_reader;

/* Opens a .rply file. Pass REPLAY_ABI_VERSION. */
REPLAY_EXPORT replay_reader* replay_reader_open(const char* path, uint32_t abi_version);
/* It lasts as long as the reader. */
REPLAY_EXPORT const replay_header* replay_reader_header(const replay_reader* reader);
REPLAY_EXPORT int64_t replay_reader_tick_count(replay_reader* reader);
/* 1 with the next tick, which lasts until the reader moves; 0 at the end. */
REPLAY_EXPORT int replay_reader_next(replay_reader* reader, const replay_tick** tick);
/* 1 if the tick read last has a recorded hash. A check that met none has checked nothing. */
REPLAY_EXPORT int replay_reader_has_hash(const replay_reader* reader);
/* 1 if the tick read last has a recorded hash that is not this one, and otherwise 0. */
REPLAY_EXPORT int replay_reader_hash_differs(const replay_reader* reader, uint64_t hash);
/* Goes to the latest keyframe up to `tick`. Load `save`, which lasts until the reader moves, and
 * read on. Its data is null if there is none: then start the game as the header says. */
REPLAY_EXPORT int replay_reader_seek(replay_reader* reader, int64_t tick, replay_bytes* save);
/* At the end: 0 if the file was cut off, and otherwise 1. */
REPLAY_EXPORT int replay_reader_is_complete(const replay_reader* reader);
REPLAY_EXPORT void replay_reader_close(replay_reader* reader);

#ifdef __cplusplus
}
#endif

#endif
