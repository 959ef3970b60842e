#include <replay/replay.h>
#include <stdio.h>

int main(void) {
  const replay_header header = {.abi_version = REPLAY_ABI_VERSION,
                                .info = {.name = "pong", .command_schema = "json"}};
  const replay_recorder_options options = {.abi_version = REPLAY_ABI_VERSION};
  replay_recorder* recorder = replay_recorder_open_with("from_c.rply", &header, &options);
  const int failed = replay_recorder_add(recorder, "p1", "[1]", 3) != 0 ||
                     replay_recorder_begin_tick(recorder, -1) == NULL ||
                     replay_recorder_set_hash(recorder, 42) != 0 ||
                     replay_recorder_finish(recorder) != 0;
  if (failed) fprintf(stderr, "%s\n", replay_last_error());
  replay_recorder_close(recorder);
  return failed;
}
