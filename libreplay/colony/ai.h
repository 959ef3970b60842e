#pragma once

#include "colony/colony_model.h"

namespace replay::colony {

/// Borrows `model`. Throws Error (BadInput) for an unknown style.
std::unique_ptr<Ai> makeAi(const ColonyModel& model, const AiOptions& options);

}  // namespace replay::colony
