#include "edit/highlight.h"

#include <fmt/format.h>

#include <set>

#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

Tick findMarker(RecordReader& reader, const std::string& wanted) {
  constexpr std::size_t mostSuggested = 1000;
  const std::string lower = toLower(wanted);
  std::optional<Tick> partial;
  std::set<std::string> names;
  reader.seek(reader.header().firstTick);
  while (const TickRecord* record = reader.next()) {
    for (const Marker& marker : record->markers) {
      if (marker.name == wanted) return record->tick;
      if (!partial && toLower(marker.name).find(lower) != std::string::npos) partial = record->tick;
      if (names.size() < mostSuggested) names.insert(marker.name);
    }
  }
  if (partial) return *partial;
  const std::vector<std::string_view> choices(names.begin(), names.end());
  throw Error(ErrorCode::BadInput, reader.name(),
              fmt::format("it has no marker \"{}\"; ", wanted) +
                  (names.empty() ? Message(Remedy::CutByTicks) + ", as it has none at all"
                                 : Message(suggestName(wanted, choices))));
}

}  // namespace

std::pair<Tick, Tick> ticksAround(RecordReader& reader, const std::string& marker,
                                  std::optional<std::int64_t> margin) {
  const Tick tick = findMarker(reader, marker);
  const TickRate rate = reader.header().model.tickRate;
  const std::int64_t tenSeconds =
      rate.ticks == 0 ? 100 : std::int64_t{10} * rate.ticks / rate.seconds;
  const std::int64_t reach = margin.value_or(tenSeconds);
  const Tick first = reader.header().firstTick;
  const Tick last = first + reader.tickCount().value_or(0) - 1;
  return {std::max(first, tick - reach), std::min(last, tick + reach)};
}

}  // namespace replay
