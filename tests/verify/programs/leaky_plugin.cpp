#include "leaky.h"
#include "replay/plugin.h"

REPLAY_PLUGIN_FROM(replay::ModelFactory{"leaky",
                                        [] { return std::make_unique<replay::test::Leaky>(); }})
