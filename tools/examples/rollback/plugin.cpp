// The game for the stock program: `replay verify p0.rply --model ./scramble.so`.

#include <replay/plugin.h>

#include "scramble.h"

REPLAY_PLUGIN(Scramble)
