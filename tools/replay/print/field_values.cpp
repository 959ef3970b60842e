#include "cli/print/field_values.h"

#include <fmt/format.h>

#include <utility>

namespace replay::cli {

void FieldPrinter::add(Tick tick, const std::optional<std::string>& value, const Origin& origin) {
  if (!first_) first_ = tick;
  if (!wasFound_ && !value) return;
  if (!std::exchange(wasFound_, true)) {
    for (Tick earlier = *first_; earlier < tick; ++earlier) {
      const bool hadDiverged = origin.firstDivergentTick <= earlier;
      print(earlier, std::nullopt, hadDiverged ? origin : Origin{origin.kind});
    }
  }
  print(tick, value, origin);
}

void FieldPrinter::print(Tick tick, const std::optional<std::string>& value, const Origin& origin) {
  if (context_.json) {
    JsonWriter out;
    out.beginObject().member("file", file_).member("path", field_).member("tick", tick);
    origin.write(out.key("value").raw(value.value_or("null")));
    context_.console.json(out.endObject());
    return;
  }
  if (std::exchange(origin_, origin) != origin) {
    std::fflush(stdout);
    context_.console.note(fmt::format("{}: from tick {} on, the values are {}", file_, tick.value,
                                      origin.describe()));
  }
  if (tick == first_ || value != previous_)
    context_.console.line(fmt::format("tick {}: {}", tick.value, value.value_or("not there")));
  previous_ = value;
}

void FieldPrinter::finish() const {
  if (wasFound_) return;
  throw Error(
      ErrorCode::BadInput, file_,
      fmt::format(
          "the state has no field {} in these ticks; `replay state` shows those that it has",
          field_));
}

}  // namespace replay::cli
