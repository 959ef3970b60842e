#include "ops/debug/debugger.h"

namespace replay {

std::unique_ptr<Debugger> startGdb(const std::string& /*command*/, const DebugTarget& /*target*/,
                                   const DebugPlan& /*plan*/) {
  return nullptr;
}

std::unique_ptr<Debugger> startPdb(Model& /*game*/, std::int64_t /*process*/,
                                   const DebugPlan& /*plan*/) {
  return nullptr;
}

}  // namespace replay
