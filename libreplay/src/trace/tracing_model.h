#pragma once

#include "replay/model.h"

namespace replay {

/// Makes a game that runs in this process answer the calls `trace` and `takeTrace`. The game is
/// offered both first, and is traced as native code only if it does not answer.
std::unique_ptr<Model> withTracing(std::unique_ptr<Model> model);

}  // namespace replay
