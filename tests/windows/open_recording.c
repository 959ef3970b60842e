/* Opens its own replay as a game would to upload it: during the recording, and after its finish. */

#include <replay/replay.h>
#include <stdio.h>

static int opens(const char* path) {
  FILE* file = fopen(path, "rb");
  return file != NULL && fgetc(file) != EOF && fclose(file) == 0;
}

int main(int count, char** words) {
  replay_recorder_setup setup = {0};
  setup.header.abi_version = REPLAY_ABI_VERSION;
  setup.plugin = replay_get_plugin();
  setup.game = setup.plugin->create(NULL);
  setup.options = count > 1 ? words[1] : NULL;
  replay_recorder* recorder = replay_recorder_start("game.rply", &setup);
  if (recorder == NULL) return puts(replay_last_error()), 1;
  for (int tick = 0; tick < 100; ++tick) {
    if (replay_recorder_step(recorder, -1) != 0) return puts(replay_last_error()), 1;
    if (!opens("game.rply")) return printf("it does not open in tick %d\n", tick), 1;
  }
  if (replay_recorder_finish(recorder) != 0) return puts(replay_last_error()), 1;
  if (!opens("game.rply")) return puts("it does not open after its finish"), 1;
  replay_recorder_close(recorder);
  setup.plugin->destroy(setup.game);
  return 0;
}
