-- What the binding uses of replay.h. A test compares it with that header.
return [[
typedef struct replay_info {
  const char* name; const char* version; const char* content; uint32_t ticks; uint32_t seconds;
  const char* command_schema; const char* state_schema;
} replay_info;
typedef struct replay_bytes { const void* data; size_t size; } replay_bytes;
typedef struct replay_entry { const char* name; const void* data; size_t size; } replay_entry;
typedef struct replay_command { const char* source; const void* payload; size_t size; } replay_command;
typedef struct replay_tick {
  int64_t number; int64_t microseconds; const replay_command* commands; size_t command_count;
} replay_tick;
typedef struct replay_host replay_host;
struct replay_host {
  void (*fail)(replay_host*, const char*);
  void (*write)(replay_host*, const void*, size_t);
  void (*reject)(replay_host*, size_t, const char*);
  void (*mark)(replay_host*, const char*);
  void* break_invariant; void* save_game;
  void (*hash_channel)(replay_host*, const char*, const void*, size_t);
  void* set_image;
};
typedef struct replay_plugin {
  uint32_t abi_version; uint32_t has_globals;
  void (*start)(void*, uint64_t, const char*, replay_host*);
  void (*step)(void*, const replay_tick*, replay_host*);
  void* hash;
  void (*describe)(void*, replay_info*, replay_host*);
  void* create; void* destroy;
  void (*save)(void*, replay_host*);
  int (*load)(void*, const void*, size_t, replay_host*);
  void (*view)(void*, replay_host*);
  void* create_ai; void* propose; void* destroy_ai; void* loads_exactly;
  void (*draw_picture)(void*, replay_host*);
} replay_plugin;
typedef struct replay_header {
  uint32_t abi_version; replay_info info; uint64_t seed; const char* config; int64_t first_tick;
  replay_bytes start_state; const replay_entry* metadata; size_t metadata_count;
  const replay_entry* attachments; size_t attachment_count;
} replay_header;
typedef struct replay_recorder_options {
  uint32_t abi_version; int overwrite; int64_t keep_last_ticks; int waits_for_keyframes; int compression;
  int hash_bits; int history; int64_t hash_interval; int64_t keyframe_interval;
  void* write; void* write_context;
} replay_recorder_options;
typedef struct replay_rejection { size_t command; const char* reason; } replay_rejection;
typedef struct replay_marker { const char* name; int by_game; } replay_marker;
typedef struct replay_details {
  const replay_rejection* rejections; size_t rejection_count; const replay_marker* markers; size_t marker_count;
  const replay_entry* hashes; size_t hash_count; const replay_entry* attachments; size_t attachment_count;
  replay_bytes save; replay_bytes view;
} replay_details;
typedef struct replay_field { const char* path; const char* expected; const char* actual; } replay_field;
typedef struct replay_result {
  const char* verdict; const char* cause; const char* description; int64_t ticks; int64_t hashes_checked;
  int64_t failing_tick; int64_t fields_tick; const replay_field* fields; size_t field_count;
} replay_result;
typedef struct replay_recorder replay_recorder;
typedef struct replay_reader replay_reader;

const char* replay_last_error(void);
uint32_t replay_abi_version(void);
int replay_hash_json(const char*, size_t, uint64_t*);
replay_recorder* replay_recorder_open_with(const char*, const replay_header*, const replay_recorder_options*);
int replay_recorder_add(replay_recorder*, const char*, const void*, size_t);
const replay_tick* replay_recorder_begin_tick(replay_recorder*, int64_t);
int replay_recorder_set_state(replay_recorder*, const void*, size_t, int);
int replay_recorder_wants_state(const replay_recorder*);
int replay_recorder_reject(replay_recorder*, size_t, const char*);
int replay_recorder_mark(replay_recorder*, const char*, int);
int replay_recorder_hash_channel(replay_recorder*, const char*, const void*, size_t);
int replay_recorder_finish(replay_recorder*);
void replay_recorder_close(replay_recorder*);
replay_reader* replay_reader_open(const char*, uint32_t);
const replay_header* replay_reader_header(const replay_reader*);
int64_t replay_reader_tick_count(replay_reader*);
int replay_reader_next(replay_reader*, const replay_tick**);
const replay_details* replay_reader_details(replay_reader*);
const char* replay_reader_command_json(replay_reader*, size_t);
const char* replay_reader_view_json(replay_reader*);
int replay_reader_is_complete(const replay_reader*);
void replay_reader_close(replay_reader*);
replay_result* replay_verify(const char*, const replay_plugin*, void*);
void replay_result_free(replay_result*);
int replay_serve(const replay_plugin*, void*);
]]
