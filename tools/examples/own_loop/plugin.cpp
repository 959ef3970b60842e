// The same game for the stock program: `replay verify flight.rply --model ./lander.so`.

#include <replay/plugin.h>

#include "lander.h"

REPLAY_PLUGIN(Lander)
