#pragma once

#include "cli/arguments.h"
#include "os/worker.h"

namespace replay::cli {

/// How many worker processes a batch has.
struct JobOptions {
  std::size_t count = os::coreCount();

  void declare(Arguments& arguments) {
    arguments.number("-j,--jobs", count, 1, 1000, "Worker processes (default: one for each core)");
  }
};

}  // namespace replay::cli
