/* Replay's C interface. The first part lets a game be a plug-in that the tools load. The second
 * lets an engine record, read and verify replays itself. It is C99; no exception crosses it.
 *
 * Strings are UTF-8 and zero-terminated. A pointer passed in either direction is valid only during
 * the call, unless its comment says otherwise. Set the fields that you do not use to zero. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the structs' layout. A plug-in or a caller that was built with another is refused,
 * and has to be built again. */
#define REPLAY_ABI_VERSION 2

/* REPLAY_EXPORT marks what a plug-in exports, and REPLAY_API what libreplay_c does. */
#if defined(_WIN32)
#define REPLAY_EXPORT __declspec(dllexport)
#elif defined(__GNUC__)
#define REPLAY_EXPORT __attribute__((visibility("default")))
#else
#define REPLAY_EXPORT
#endif

#if defined(_WIN32) && !defined(REPLAY_BUILDING_C_LIBRARY)
#define REPLAY_API
#else
#define REPLAY_API REPLAY_EXPORT
#endif

/* Which game a replay is for. */
typedef struct replay_info {
  const char* name; /* Null for "game". */
  const char* version;
  const char* content; /* A fingerprint of external content, such as a ROM or mods. */
  uint32_t ticks;      /* The tick rate is `ticks` per `seconds`. Zeros mean 60 per 1. */
  uint32_t seconds;
  /* "json", "raw", or a Cap'n Proto schema as the text form writes it. Null means "raw". */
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
  int64_t microseconds; /* The tick's length if tick lengths vary, and otherwise -1. */
  const replay_command* commands;
  size_t command_count;
} replay_tick;

/* ---- A plug-in. It needs this header only, and links nothing of ours. ---- */

/* The description of a type, which <replay/fields.h> makes. */
typedef struct replay_type replay_type;

/* The callbacks through which a plug-in returns results. Each copies its arguments. One instance of
 * a game is always given the same host. */
typedef struct replay_host replay_host;
struct replay_host {
  /* Makes the current call fail. Return from that call right afterwards. */
  void (*fail)(replay_host* host, const char* message);
  /* In save, view, draw_picture and a replay_call: appends to the result. In propose: adds one
   * command. */
  void (*write)(replay_host* host, const void* data, size_t size);
  /* Call these four in step. `command` is an index into the tick's commands, and must increase from
   * one call of reject to the next. */
  void (*reject)(replay_host* host, size_t command, const char* reason);
  void (*mark)(replay_host* host, const char* name);
  void (*break_invariant)(replay_host* host, const char* which);
  void (*save_game)(replay_host* host, const char* slot, const void* save, size_t size);
  /* In step: gives the hash of one part of the state after this tick. */
  void (*hash_channel)(replay_host* host, const char* channel, const void* hash, size_t size);
  /* In draw_picture: gives the picture's image, so that it need not be written as base64. `rgb` has
   * three bytes for each pixel, in rows from the top. */
  void (*set_image)(replay_host* host, uint32_t width, uint32_t height, const void* rgb);
  /* In place of write: gives a described object. A state that is given so should have the
   * state_schema "packed". If the object does not fit its description, the call fails. */
  void (*write_fields)(replay_host* host, const replay_type* type, const void* object);
  /* Reads a command, a config or a save into `object`, which must be valid or all zeros. Fields
   * that the JSON lacks keep their values. Returns null, or else the problem, which is valid until
   * the next call. Its wording may change, so reject a command in words of your own. */
  const char* (*read_fields)(replay_host* host, const replay_type* type, void* object,
                             const void* json, size_t size);
};

typedef struct replay_plugin {
  uint32_t abi_version; /* REPLAY_ABI_VERSION. */
  /* Non-zero if instances share global state. Each extra instance then gets its own process. */
  uint32_t has_globals;

  /* start and step are required. start begins a new game, and may be called more than once.
   * `config` may be empty. */
  void (*start)(void* game, uint64_t seed, const char* config, replay_host* host);
  void (*step)(void* game, const replay_tick* tick, replay_host* host);
  /* The hash must depend on all of the state, and may have any width up to 64 bits. It may be null
   * if there is a view or a save: that is then hashed, in the same way as by
   * replay_recorder_set_state. */
  uint64_t (*hash)(void* game, replay_host* host);

  /* Fills in `info`. Its strings must stay valid until the next call into this game. */
  void (*describe)(void* game, replay_info* info, replay_host* host);
  /* Without create, `game` is null and has_globals is taken to be set. */
  void* (*create)(replay_host* host);
  void (*destroy)(void* game);

  /* save and load provide keyframes, which seeking, cutting and comparing by field need. load is
   * called after start, and returns 0 if the game does not support loading. The bytes that it is
   * given are followed by a zero byte. */
  void (*save)(void* game, replay_host* host);
  int (*load)(void* game, const void* save, size_t size, replay_host* host);
  /* Writes the state that is hashed and compared. Needed only if that is not the save. */
  void (*view)(void* game, replay_host* host);

  /* An AI reads the game and never changes it. create_ai returns null if there is none. */
  void* (*create_ai)(void* game, const char* source, const char* style, uint64_t seed,
                     replay_host* host);
  void (*propose)(void* ai, int64_t tick, replay_host* host);
  void (*destroy_ai)(void* ai);

  /* Returns 0 if the game does not go on bit for bit after a load. Its keyframes are then only
   * compared. Null means that it does. */
  int (*loads_exactly)(void* game);

  /* Draws the state for a report page, and never changes it. Write JSON such as
   * {"width":16,"height":9,"shapes":[{"shape":"circle","x":3,"y":4,"color":"#c22"}]}, or call
   * set_image, or both. With neither there is no picture. docs/watching.md has the whole form. */
  void (*draw_picture)(void* game, replay_host* host);
} replay_plugin;

/* Answers an optional call by its name, and never changes the state. `arguments` is JSON. Write the
 * result as JSON, or nothing for a name that the game does not know. It may come before start. */
typedef void (*replay_call)(void* game, const char* name, const char* arguments, replay_host* host);

/* Call this in describe to be given the optional calls. The function travels through write, so
 * neither struct has to grow, and a program that makes no such calls still loads the plug-in. */
static inline void replay_set_call(replay_host* host, replay_call call) {
  host->write(host, &call, sizeof call);
}

/* The one function that a plug-in defines. Its result must stay valid while it is loaded. */
REPLAY_EXPORT const replay_plugin* replay_get_plugin(void);

/* ---- Your own loop: link libreplay_c. Use a handle from one thread at a time. ---- A call that
 * fails returns null or -1. An invalid call changes nothing. */

/* The error message of this thread's last failed call. It is valid until the next failure. */
REPLAY_API const char* replay_last_error(void);

/* The REPLAY_ABI_VERSION that the library was built with. */
REPLAY_API uint32_t replay_abi_version(void);

/* The declarations of this header, without comments, directives and inline functions. A binding
 * whose language can read them need not repeat them. */
REPLAY_API const char* replay_declarations(void);

/* Sets `hash` to the canonical hash of a JSON value. It does not depend on white space, escapes,
 * the order of an object's members or the spelling of a number (1, 1.0, 1e0). Integers count
 * exactly, and other numbers to the last bit of a double, so -0 is not 0. */
REPLAY_API int replay_hash_json(const char* json, size_t size, uint64_t* hash);
/* Sets `hash` to what a recorder gives a state under a state_schema such as "packed". */
REPLAY_API int replay_hash_state(const char* schema, const void* state, size_t size,
                                 uint64_t* hash);

/* A metadata entry, an attachment or a hash. When the library gives one, a zero follows `data`. */
typedef struct replay_entry {
  const char* name;
  const void* data;
  size_t size;
} replay_entry;

typedef struct replay_header {
  uint32_t abi_version; /* REPLAY_ABI_VERSION. */
  replay_info info;
  uint64_t seed;
  const char* config;
  int64_t first_tick;
  replay_bytes start_state; /* The save that a clip or a resumed game starts from, or null. */
  /* Metadata is text that the tools show. Attachments are any bytes. */
  const replay_entry* metadata;
  size_t metadata_count;
  const replay_entry* attachments;
  size_t attachment_count;
} replay_header;

typedef struct replay_recorder replay_recorder;

#define REPLAY_WAITING 1
#define REPLAY_LOST 2

#define REPLAY_COMPRESSION_FAST 0
#define REPLAY_COMPRESSION_MAX 1
#define REPLAY_COMPRESSION_ARCHIVE 2
/* For an interval: only where one is needed, such as at the last tick. */
#define REPLAY_NEVER (-1)

/* The options of replay_recorder_open_with. replay_recorder_start takes them by name. */
typedef struct replay_recorder_options {
  uint32_t abi_version; /* REPLAY_ABI_VERSION. */
  int overwrite;
  /* If not 0, the file keeps only the last ticks: at least this many, and at most twice as many.
   * The game must then give a keyframe with a save whenever wants_keyframe asks. */
  int64_t keep_last_ticks;
  /* A large keyframe is compressed on another thread, and wants_keyframe skips a turn while one is
   * under way. Set this to compress them in the caller's thread, and keep them all. */
  int waits_for_keyframes;
  int compression; /* Of the finished file. */
  int hash_bits;   /* How many are stored: 8, 16, ... or 64. 0 means 32. */
  int history;     /* 1 stores what changes in set_state; 0 only if it is packed; -1 never. */
  /* Ticks from one to the next, or REPLAY_NEVER. Zeros mean 1 for hashes and 300 for keyframes. */
  int64_t hash_interval;
  int64_t keyframe_interval;
  /* If set, the replay's bytes go to this function, and `path` is only a name for messages. It is
   * called inside the recorder's functions, close included, on the caller's thread. It returns 0
   * once it has taken all of the bytes; anything else ends the recording. Such a replay is not
   * repacked, and cannot have keep_last_ticks. */
  int (*write)(void* context, const void* data, size_t size);
  void* write_context;
} replay_recorder_options;

typedef struct replay_recorder_setup {
  replay_header header; /* With a plugin, its `info` is ignored: describe gives that. */
  /* A JSON object such as {"history":true}, or null. docs/recording.md lists the options. */
  const char* options;
  /* The game for replay_recorder_step, or null for a loop of your own. Its functions get `game`,
   * and are called on the caller's thread; create and destroy are not called. The recorder asks for
   * the hash, the view and the save only in ticks that store them.
   * To spare a call, step may end by giving host->write the view, or the save if there is none. */
  const replay_plugin* plugin;
  void* game;
  /* With keep_last_ticks and one of these two, the game's load is checked before a tick is dropped.
   * `spare_game` is a second instance, which shares no state with `game`. If there can be none,
   * give POSIX's fork, or your runtime's wrapper of it. */
  void* spare_game;
  int (*fork)(void);
  /* These two are as in replay_recorder_options. */
  int (*write)(void* context, const void* data, size_t size);
  void* write_context;
  /* Lets hash, view and save call hash_channel, so that channels are hashed only in the ticks that
   * store them. It is for a binding, whose table gives them in step when it verifies or serves. */
  int has_late_channels;
} replay_recorder_setup;

/* Starts the game as the header says, and records straight into `path`, so a crash leaves a
 * readable replay. Returns null if the path or the setup is refused, or if the game fails.
 *
 * Whatever fails later, add, step and begin_tick keep working, so the game plays on. While the disk
 * is full, here or later, up to 64 MiB of ticks wait in memory, and the calls that add to a tick
 * return REPLAY_WAITING. Once a tick is lost they return -1. Both set the last error. What was
 * written stays readable. A forked child writes nothing: its ticks are lost, and its finish does
 * nothing. */
REPLAY_API replay_recorder* replay_recorder_start(const char* path,
                                                  const replay_recorder_setup* setup);
/* The same as replay_recorder_start, for a loop of your own. */
REPLAY_API replay_recorder* replay_recorder_open_with(const char* path, const replay_header* header,
                                                      const replay_recorder_options* options);
/* Copies a command into the next tick. */
REPLAY_API int replay_recorder_add(replay_recorder* recorder, const char* source,
                                   const void* payload, size_t size);
/* Writes the next tick, steps the setup's game, and stores whichever of its hashes, history and
 * keyframe are due. `microseconds` is as in replay_tick. If the tick was played, it returns 0,
 * REPLAY_WAITING, or REPLAY_LOST once anything could not be stored, a refused mark or attachment
 * included. It returns -1 for an invalid call, or if the game's step failed; the replay then holds
 * the commands that caused that. Any result but 0 sets the last error.
 *
 * If the game goes on after a failed step, or fails to give its state, later ticks get no hashes.
 * The game may call add, mark, attach and close, but not step or finish. */
REPLAY_API int replay_recorder_step(replay_recorder* recorder, int64_t microseconds);

/* In a loop of your own: writes the next tick, and returns it for the game to apply. The result is
 * valid until the following tick begins. It is null only if the recorder is null or finished, or if
 * the tick is longer than 71 minutes. */
REPLAY_API const replay_tick* replay_recorder_begin_tick(replay_recorder* recorder,
                                                         int64_t microseconds);

/* From here to finish, the functions apply to the most recent tick. In a loop of your own, either
 * call set_state after the game's step, or do its work yourself with set_hash, set_view and
 * set_keyframe. */

/* Stores whichever of the hash, the history and a keyframe are due. finish makes the last tick's
 * state a keyframe. A state whose schema is "json" gets the hash of replay_hash_json, and any other
 * a hash of its bytes. `can_load` is 0 if the game cannot resume from `state`: its keyframes are
 * then views alone. */
REPLAY_API int replay_recorder_set_state(replay_recorder* recorder, const void* state, size_t size,
                                         int can_load);
/* Returns 0 if set_state would store nothing, so that it can be left out unless this is the last
 * tick. With a hash_interval of 1 there is no need to ask. */
REPLAY_API int replay_recorder_wants_state(const replay_recorder* recorder);

REPLAY_API int replay_recorder_set_hash(replay_recorder* recorder, uint64_t hash);
/* Gives the state that is hashed, for the replay's history. Call it in every tick, or in none. */
REPLAY_API int replay_recorder_set_view(replay_recorder* recorder, const void* view, size_t size);
/* Give the replay's last tick a keyframe even if this returns 0. */
REPLAY_API int replay_recorder_wants_keyframe(const replay_recorder* recorder);
/* Pass null for `view` if the save is what is hashed. Pass null for `save` and give a view if the
 * game cannot save, or if its load is inexact. */
REPLAY_API int replay_recorder_set_keyframe(replay_recorder* recorder, const void* save,
                                            size_t save_size, const void* view, size_t view_size);

REPLAY_API int replay_recorder_reject(replay_recorder* recorder, size_t command,
                                      const char* reason);
/* `by_game` is 0 for a person's bookmark. */
REPLAY_API int replay_recorder_mark(replay_recorder* recorder, const char* name, int by_game);
/* Gives the hash of one part of the state. It is stored whole. */
REPLAY_API int replay_recorder_hash_channel(replay_recorder* recorder, const char* channel,
                                            const void* hash, size_t size);
/* Stores bytes that the library does not interpret, such as a screenshot. */
REPLAY_API int replay_recorder_attach(replay_recorder* recorder, const char* name, const void* data,
                                      size_t size);

/* Says what ends the recording, and writes it at once. `kind` is "exception" or "error". The rest
 * may be null. `stack` is JSON, innermost first: [{"function":"tick","file":"game.c","line":7}].
 * The recorder adds the tick, and removes folders and the user's name. If the game plays on, the
 * replay keeps the first such crash as one that it survived. A step that fails is noted with the
 * message of host->fail, unless it has called this. */
REPLAY_API int replay_recorder_note_crash(replay_recorder* recorder, const char* kind,
                                          const char* type, const char* message, const char* stack);
/* The same for a fatal signal, with the calling thread's stack. It is safe in a signal's handler,
 * provided that the setup's `write` is, if it has one. The option note_signals installs a handler.
 */
REPLAY_API void replay_recorder_note_signal(replay_recorder* recorder, int signal_number);

/* For a game with rollback, which sets the option rollback_window. Call rewind when the game has
 * loaded: `tick` is the next to be played again, and all that was given for it and for later ticks
 * is discarded, except for people's markers. confirm makes the ticks up to and including `tick`
 * final. Both return -1 and change nothing if they are refused: a final tick cannot be played
 * again, and one that was not played cannot be confirmed. */
REPLAY_API int replay_recorder_rewind(replay_recorder* recorder, int64_t tick);
REPLAY_API int replay_recorder_confirm(replay_recorder* recorder, int64_t tick);
/* How many ticks finish has left out of the file, since they were not final. */
REPLAY_API int64_t replay_recorder_ticks_left_out(const replay_recorder* recorder);
/* Call this when the peers' checksums of `tick` differ. It confirms that tick, and writes the
 * states that the option recent_state_ticks has kept into the file. It returns REPLAY_LOST, and
 * sets the last error, if the file then lacks the state of `tick`. */
REPLAY_API int replay_recorder_report_desync(replay_recorder* recorder, int64_t tick);

/* Ends the replay and repacks it. It fails if commands were added after the last tick, or if ticks
 * still wait for room on the disk, and may then be called again. */
REPLAY_API int replay_recorder_finish(replay_recorder* recorder);
/* Without a finish, the replay is left readable but incomplete. Commands that no tick has taken end
 * it, as a tick that was cut off. */
REPLAY_API void replay_recorder_close(replay_recorder* recorder);

typedef struct replay_reader replay_reader;

/* Opens a replay in any format that `replay convert` reads. A library that was built without the
 * program opens only .rply files. Pass REPLAY_ABI_VERSION.
 *
 * A clip that was cut without a start state can be read, but not simulated from its beginning. For
 * such a clip, hash_differs fails until seek has returned a keyframe, and seek fails if it finds no
 * keyframe. */
REPLAY_API replay_reader* replay_reader_open(const char* path, uint32_t abi_version);

/* For files that do not say what they are. */
typedef struct replay_reader_options {
  uint32_t abi_version;       /* REPLAY_ABI_VERSION. */
  const char* format;         /* Such as "heretic". Null to go by the file's content and name. */
  const char* command_schema; /* As in replay_info, for CSV and for text with no header. */
} replay_reader_options;

REPLAY_API replay_reader* replay_reader_open_with(const char* path,
                                                  const replay_reader_options* options);
/* A replay may take only so much time and memory for each of its bytes, and is refused past that.
 * The functions that end in _limited take that limit, for a file that you trust. 0 stands for the
 * default, which is 4096. Their `options` may be null. */
REPLAY_API replay_reader* replay_reader_open_limited(const char* path,
                                                     const replay_reader_options* options,
                                                     uint32_t max_expansion);
/* The result is valid until the reader is closed. */
REPLAY_API const replay_header* replay_reader_header(const replay_reader* reader);
/* For most formats other than .rply, this reads the file through once. */
REPLAY_API int64_t replay_reader_tick_count(replay_reader* reader);
/* Returns 1 and sets `tick`, which is valid until the next read or seek. Returns 0 at the end. */
REPLAY_API int replay_reader_next(replay_reader* reader, const replay_tick** tick);
/* Returns 1 if the tick read last has a recorded hash. If no tick has one, nothing was checked. */
REPLAY_API int replay_reader_has_hash(const replay_reader* reader);
/* Returns 1 if the tick read last has a recorded hash that differs from `hash`, and otherwise 0.
 * Call it for every tick, since one hash of a lean replay covers several. */
REPLAY_API int replay_reader_hash_differs(const replay_reader* reader, uint64_t hash);
/* Moves to the latest keyframe at or before `tick`, and sets `save` to its save. Load that and keep
 * reading; it is valid until the next read or seek. If there is no such keyframe, `save->data` is
 * null: start the game as the header says. Only a .rply file can seek. */
REPLAY_API int replay_reader_seek(replay_reader* reader, int64_t tick, replay_bytes* save);
/* Call this after the last tick. Returns 0 if the file was cut off, and otherwise 1. */
REPLAY_API int replay_reader_is_complete(const replay_reader* reader);
/* Call this after the last tick. It gives what ended the recording as JSON, with `kind`, `type`,
 * `message`, `tick` and `stack`, or else the text "null". If `survived` is not 0, it gives the
 * first failure that the game went on after. The result is valid as that of replay_reader_view_json
 * is. */
REPLAY_API const char* replay_reader_crash(replay_reader* reader, int survived);
REPLAY_API void replay_reader_close(replay_reader* reader);

typedef struct replay_rejection {
  size_t command; /* An index into the tick's commands. */
  const char* reason;
} replay_rejection;

typedef struct replay_marker {
  const char* name;
  int by_game;
} replay_marker;

/* What a replay holds about a tick, besides its commands. */
typedef struct replay_details {
  const replay_rejection* rejections;
  size_t rejection_count;
  const replay_marker* markers;
  size_t marker_count;
  /* By channel. The one named "" stands for the game's hash; compare it with hash_differs. */
  const replay_entry* hashes;
  size_t hash_count;
  const replay_entry* attachments;
  size_t attachment_count;
  /* At a keyframe, `view` is the state that is hashed, and `save` is what the game resumes from, if
   * it can. Otherwise their `data` is null. A zero follows each. */
  replay_bytes save;
  replay_bytes view;
} replay_details;

/* The details of the tick read last, valid until the next read or seek. After the last tick, they
 * hold only the attachments that end the file. */
REPLAY_API const replay_details* replay_reader_details(replay_reader* reader);
/* These two give a command of the tick read last, or the view of its keyframe, as JSON, whatever
 * its schema. Raw bytes become a base64 string. The result is valid until either is called again.
 *  */
REPLAY_API const char* replay_reader_command_json(replay_reader* reader, size_t command);
REPLAY_API const char* replay_reader_view_json(replay_reader* reader);

/* One field's values, in the rows of a table that have it. */
typedef struct replay_column {
  const char* name; /* As in CSV, such as "tick" or "move.x". */
  /* "bool", "int8" to "uint64", "float32", "float64", "text", "bytes", or "json" for the text of
   * what fits no other. */
  const char* type;
  int is_list; /* Each value is a list of that type, which is then a number's. */
  size_t count;
  const uint32_t* rows; /* `count` of them, rising. */
  /* For each of those rows: an integer, sign-extended; the bits of a double; the position of a
   * text; or the length of a list. */
  const uint64_t* values;
  size_t item_count;
  const uint64_t* items; /* The elements of all lists, one after another. */
  size_t text_count;
  const uint64_t* text_ends; /* Where each distinct text ends in `text`, and the next starts. */
  const char* text;
} replay_column;

typedef struct replay_table {
  size_t row_count; /* One for each command. */
  /* The first six are file, tick, seconds, source, kind and rejected. */
  const replay_column* columns;
  size_t column_count;
  /* A message for each replay that is cut off, and for each in a folder that was left out. */
  const char* const* problems;
  size_t problem_count;
} replay_table;

/* Reads the commands of a replay, or of all below a folder, into memory. That takes 12 bytes for
 * each value. A library that was built without the program fails. */
REPLAY_API replay_table* replay_table_read(const char* path, const replay_reader_options* options);
REPLAY_API replay_table* replay_table_read_limited(const char* path,
                                                   const replay_reader_options* options,
                                                   uint32_t max_expansion);
REPLAY_API void replay_table_free(replay_table* table);

/* A field of the state. Its values are JSON: null on a side that lacks it. */
typedef struct replay_field {
  const char* path; /* Such as "workers[id=17].x". */
  const char* expected;
  const char* actual;
} replay_field;

typedef struct replay_result {
  /* "ok", "diverged", "failed", "crashed", "incomplete", "unchecked", "incompatible", "corrupt". */
  const char* verdict;
  const char* cause;       /* Empty if the verdict is "ok". */
  const char* description; /* The whole result, as lines for a test's failure message. */
  int64_t ticks;           /* In the replay. */
  int64_t hashes_checked;
  int64_t failing_tick; /* Where the game diverged, failed or crashed; -1 if at no tick. */
  /* The tick that `fields` are of, or -1. That is the first tick that differs if the replay has
   * history, and otherwise the first keyframe from failing_tick on. */
  int64_t fields_tick;
  const replay_field* fields;
  size_t field_count;
} replay_result;

typedef struct replay_ruling {
  /* "ok" if the commands are a possible run. Otherwise "incompatible" (it is refused), "diverged"
   * (it claims another final state), "unchecked" (a field is missing), "failed", "crashed",
   * "incomplete" or "corrupt". */
  const char* verdict;
  const char* cause;   /* Empty if the verdict is "ok". */
  const char* refused; /* The part that is refused, such as "seed". Otherwise it is empty. */
  const char* recorded_version;
  const char* model_version;
  uint64_t seed;
  int64_t failing_tick; /* -1 if at no tick. */
  int64_t ticks;        /* These three count what was played. */
  int64_t commands;
  int64_t rejected;
  /* Each field's path, and its value as JSON. There are none unless every tick was played. */
  const replay_entry* values;
  size_t value_count;
} replay_ruling;

/* The next three run a game in this process, through the same table as a plug-in's, and call it on
 * the caller's thread. If the table has no create, its functions get `game`, and destroy is not
 * called. */

/* Plays a replay on the game, as `replay verify` does. A damaged file, and a call of host->fail,
 * are verdicts. It returns null only if the table is invalid or the game cannot be created. */
REPLAY_API replay_result* replay_verify(const char* path, const replay_plugin* plugin, void* game);
REPLAY_API replay_result* replay_verify_limited(const char* path, const replay_plugin* plugin,
                                                void* game, uint32_t max_expansion);
REPLAY_API void replay_result_free(replay_result* result);

/* Plays a stranger's commands, as `replay verify --untrusted` does, but does not bound the game's
 * time or memory. The game gets the seed, config, first_tick and start_state of `start`, and a
 * replay that has others is refused. `options` is null, or JSON with any of these:
 *
 *   {"values": ["score"], "sources": ["p1"], "max_ticks": 1000000, "max_commands": 10000000,
 *    "any_seed": false, "max_expansion": 4096}
 *
 * Whatever is wrong with the replay is a verdict. It returns null if the fault is the caller's. */
REPLAY_API replay_ruling* replay_referee(const char* path, const replay_plugin* plugin, void* game,
                                         const replay_header* start, const char* options);
REPLAY_API void replay_ruling_free(replay_ruling* ruling);

/* Lets `--model exec:...` use this process as its game, and returns 0 when that has ended. It
 * speaks the protocol on the socket that REPLAY_PORT and REPLAY_TOKEN name, if they are set and it
 * can connect. Otherwise it takes standard input and output for good: whatever else the process
 * prints then goes to standard error. */
REPLAY_API int replay_serve(const replay_plugin* plugin, void* game);

#ifdef __cplusplus
}
#endif

#endif
