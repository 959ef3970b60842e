// A libretro core that shows no RAM. It counts frames, and those in which A is held.
// Its option "fault" spoils its save states in one of the ways that real cores do.

#include <libretro.h>
#include <string.h>
#include <unistd.h>

static retro_environment_t environment;
static retro_input_state_t inputState;
static const char* fault = "none";
static struct {
  uint32_t frames;
  uint32_t presses;
  uint32_t noise;
} machine;

static bool hasFault(const char* name) { return strcmp(fault, name) == 0; }

unsigned retro_api_version(void) { return RETRO_API_VERSION; }
void retro_set_environment(retro_environment_t callback) {
  static struct retro_variable options[] = {{"fault", "Fault; none|pid|savecount|nosave"},
                                            {NULL, NULL}};
  environment = callback;
  environment(RETRO_ENVIRONMENT_SET_VARIABLES, options);
}
void retro_set_input_state(retro_input_state_t callback) { inputState = callback; }
void retro_get_system_info(struct retro_system_info* info) { info->library_name = "Ramless"; }
void retro_get_system_av_info(struct retro_system_av_info* info) { info->timing.fps = 60; }

bool retro_load_game(const struct retro_game_info* game) {
  struct retro_variable option = {"fault", NULL};
  if (environment(RETRO_ENVIRONMENT_GET_VARIABLE, &option)) fault = option.value;
  if (hasFault("pid")) machine.noise = (uint32_t)getpid();
  return game != NULL;
}

void retro_run(void) {
  ++machine.frames;
  if (inputState(0, RETRO_DEVICE_JOYPAD, 0, RETRO_DEVICE_ID_JOYPAD_A) != 0) ++machine.presses;
}

size_t retro_serialize_size(void) { return hasFault("nosave") ? 0 : sizeof machine; }
bool retro_serialize(void* data, size_t size) {
  if (hasFault("savecount")) ++machine.noise;
  memcpy(data, &machine, size);
  return true;
}
bool retro_unserialize(const void* data, size_t size) {
  if (size == sizeof machine) memcpy(&machine, data, size);
  return size == sizeof machine;
}

void* retro_get_memory_data(unsigned id) {
  (void)id;
  return NULL;
}
size_t retro_get_memory_size(unsigned id) {
  (void)id;
  return 0;
}
void retro_set_video_refresh(retro_video_refresh_t callback) { (void)callback; }
void retro_set_audio_sample(retro_audio_sample_t callback) { (void)callback; }
void retro_set_audio_sample_batch(retro_audio_sample_batch_t callback) { (void)callback; }
void retro_set_input_poll(retro_input_poll_t callback) { (void)callback; }
void retro_set_controller_port_device(unsigned port, unsigned device) {
  (void)port;
  (void)device;
}
void retro_init(void) {}
void retro_reset(void) {}
void retro_unload_game(void) {}
void retro_deinit(void) {}
