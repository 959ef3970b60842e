#include "colony/colony.h"
#include "replay/plugin.h"

REPLAY_PLUGIN_FROM(replay::colony::factory())
