#include "container/tick_range.h"

#include <fmt/format.h>

namespace replay {

Error outsideReplay(const std::string& name, Tick tick, Tick first, Tick end) {
  const std::string remedy = end > first
                                 ? fmt::format("choose {} to {}", first.value, end.value - 1)
                                 : std::string("it has no ticks");
  return {ErrorCode::OutOfRange, name,
          fmt::format("tick {} is outside the replay; {}", tick.value, remedy)};
}

}  // namespace replay
