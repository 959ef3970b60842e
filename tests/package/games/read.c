/* Succeeds if it can open the replay that it is given. */

#include <replay/replay.h>
#include <stdio.h>

int main(int count, char** arguments) {
  replay_reader* reader = replay_reader_open(arguments[count - 1], REPLAY_ABI_VERSION);
  const int failed = reader == NULL;
  if (failed) fprintf(stderr, "%s\n", replay_last_error());
  replay_reader_close(reader);
  return failed;
}
