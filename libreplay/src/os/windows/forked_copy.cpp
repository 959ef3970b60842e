#include "os/forked_copy.h"

namespace replay::os {

Pipe startInForkedCopy(const std::function<int()>& /*fork*/,
                       const std::function<std::string()>& /*work*/) {
  return {};
}

}  // namespace replay::os
