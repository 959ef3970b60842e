#include "cli/options/moment.h"

#include <fmt/format.h>

#include "core/limits.h"
#include "replay/error.h"

namespace replay::cli {

Option& declareMoment(Arguments& arguments, std::string_view name, TickOrTime& into,
                      std::string_view help) {
  return arguments.add(name, "T", help, [&into](const std::string& given) {
    if (given.find_first_not_of("0123456789") == std::string::npos) {
      into.tick = {
          static_cast<std::int64_t>(parseNumber(given, 0, limits::firstTick + limits::ticks))};
      return;
    }
    into.time = parseGameTime(given);
    if (!into.time) {
      throw Error(ErrorCode::BadInput,
                  fmt::format("\"{}\" will not do; give a tick such as 1800, or a game time such "
                              "as 1:30",
                              given));
    }
  });
}

}  // namespace replay::cli
