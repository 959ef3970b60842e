#pragma once

#include "jobs/task.h"

namespace replay {

/// If the process was started as a worker for one of `tasks`, or to host a model for a worker, this
/// does that work and returns true. Throws Error.
bool serveIfWorker(const std::vector<ModelFactory>& builtInModels, std::span<const TaskType> tasks);

}  // namespace replay
