#pragma once

#include "replay/model.h"

namespace replay {

/// A program that runs operations calls this first in main(). If the process was started as a
/// worker, or to host a model for one, it does that work and returns true. Throws Error.
bool serveIfWorker(const std::vector<ModelFactory>& builtInModels);

}  // namespace replay
