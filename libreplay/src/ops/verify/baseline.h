#pragma once

#include "jobs/worker_context.h"

namespace replay {

inline Message noteOnBaseline(const Message& trouble) {
  return "The baseline cannot be used: " + trouble + ".";
}

/// What a worker does to get a divergence's exact fields from the job's other build.
struct BaselineTask {
  struct Item {
    std::size_t input = 0;
    Tick failingTick;  ///< Nothing after it is played.
    bool wantsFields = true;
  };
  struct Result {
    /// How the other build fails by that tick. Only one that does not can stand for the recording.
    CheckResult baseline;
    CheckResult builds;  ///< How the two builds differ, if the fields are wanted.
  };
  static constexpr bool isolatesItems = true;

  void run(WorkerContext& worker, const Item& item, Result& result) const;
};

}  // namespace replay
