#include "cli/options/moment.h"

#include <fmt/format.h>

#include "core/limits.h"
#include "replay/error.h"

namespace replay::cli {

Option& Moment::declare(Arguments& arguments, std::string_view name, std::string_view help) {
  return arguments.add(name, "T", help, [this](const std::string& given) {
    if (given.find_first_not_of("0123456789") == std::string::npos) {
      tick_ = {static_cast<std::int64_t>(parseNumber(given, 0, limits::firstTick + limits::ticks))};
      return;
    }
    time_ = parseGameTime(given);
    if (!time_) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("\"{}\" will not do; give a tick such as 1800, or a game time such "
                              "as 1:30",
                              given));
    }
  });
}

std::optional<Tick> Moment::tickIn(RecordReader& replay) const {
  if (!time_) return tick_;
  if (const auto tick = tickAtTime(*time_, replay)) return tick;
  throw Error(ErrorCode::BadInput, replay.name(),
              "it has no tick rate, so a game time means nothing; give a tick");
}

std::int64_t Moment::lengthInTicks(TickRate rate) const {
  if (!time_ || time_->count() == 0) return tick_.value_or(Tick()).value;
  if (const auto last = tickAtTime(*time_ - GameTime(1), rate)) return last->value + 1;
  throw Error(ErrorCode::BadInput,
              "the game has no tick rate, so a game time means nothing; give a number of ticks");
}

}  // namespace replay::cli
