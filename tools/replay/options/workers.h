#pragma once

#include "cli/arguments.h"
#include "jobs/worker_pool.h"

namespace replay::cli {

inline void declareWorkerCount(Arguments& arguments, Workers& workers) {
  workers.count = os::coreCount();
  arguments.number("-j,--jobs", workers.count, 1, SharedState::mostWorkers,
                   "Worker processes (default: one for each core)");
}

}  // namespace replay::cli
