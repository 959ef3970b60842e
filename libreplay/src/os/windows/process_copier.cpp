#include "os/process_copier.h"

namespace replay::os {

ProcessCopier::Obstacle ProcessCopier::findObstacle() { return Obstacle::System; }

std::optional<std::string_view> ProcessCopier::run(std::chrono::microseconds /*mostProcessorTime*/,
                                                   const std::function<std::string()>& /*work*/) {
  static_cast<void>(isInCopy_);
  return std::nullopt;
}

}  // namespace replay::os
