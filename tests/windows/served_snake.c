/* The example's snake as a program that serves itself, and prints as an engine does. */

#include <replay/replay.h>
#include <stdio.h>

int main(void) {
  puts("Snake Engine 1.0");
  fflush(stdout);
  return replay_serve(replay_get_plugin(), NULL) == 0 ? 0 : 1;
}
