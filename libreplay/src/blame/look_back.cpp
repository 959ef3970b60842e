#include "blame/look_back.h"

#include <algorithm>
#include <set>

#include "blame/trace_diff.h"

namespace replay {
namespace {

/// The places where a write differs, but for those that only the tested build has, such as
/// counters.
std::set<std::uint64_t> differingWrites(const TraceDiff& diff) {
  std::set<std::uint64_t> places;
  for (const TraceDiff::Difference& difference : diff.differences) {
    const GameTrace::Event& event = diff.eventOf(difference);
    const bool isNew =
        diff.knowsChange
            ? diff.runs.at(difference.side).places[event.frame].change == LineChange::Added
            : difference.kind != Lead::Kind::Value;
    if (!difference.isSlight && !event.isLine() && !isNew)
      places.insert(diff.placeKeyOf(difference));
  }
  return places;
}

}  // namespace

std::optional<Tick> findEarlierParting(const BuildPair& pair, std::array<Tracer, 2>& tracers,
                                       const SourceMatch& sources, Tick failing,
                                       std::size_t eventsInTick) {
  constexpr std::size_t mostTicks = 256;
  constexpr std::size_t mostEvents = 500'000;
  const auto ticks =
      static_cast<std::int64_t>(std::min(mostTicks, mostEvents / (eventsInTick + 1)));
  const TraceRequest noLines{.window = TraceRequest::Window()};
  const auto [before, now] = pair.onBoth(
      [&](Side side) { return tracers.at(side).trace(failing - 1, noLines, ticks, noLines); });
  std::set<std::uint64_t> known;
  std::optional<Tick> latest;
  bool wasQuiet = true;
  for (std::size_t index = 0; index < now.size(); ++index) {
    const std::set<std::uint64_t> places = differingWrites({before.at(index), now[index], sources});
    // What differs from the first of these ticks on is taken to be harmless.
    if (index == 0) known = places;
    const bool isQuiet = std::ranges::includes(known, places);
    if (!isQuiet && wasQuiet) latest = failing - static_cast<std::int64_t>(now.size() - index);
    wasQuiet = isQuiet;
  }
  return latest;
}

}  // namespace replay
