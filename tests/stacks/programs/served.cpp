#include "replay/replay.h"

int main() { return replay_serve(replay_get_plugin(), nullptr) < 0 ? 1 : 0; }
