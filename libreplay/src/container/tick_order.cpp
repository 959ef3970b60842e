#include "container/tick_order.h"

#include <fmt/format.h>

#include "replay/error.h"

namespace replay {

void TickOrder::refuse(Tick tick) const {
  if (closed_) throw Error(ErrorCode::BadInput, name_, "it is finished; start a new file");
  if (tick < next_) {
    throw Error(ErrorCode::BadInput, name_,
                fmt::format("tick {} is out of order, as {} is the earliest that can come "
                            "next; write each tick once, in rising order",
                            tick.value, next_.value));
  }
  throw Error(ErrorCode::Limit, name_,
              fmt::format("tick {} is past the limit of {} ticks in a replay; set the first "
                          "tick, or split the replay",
                          tick.value, limits::ticks));
}

}  // namespace replay
