#include "blame/parting.h"

#include <algorithm>

namespace replay {
namespace {

/// Registers and the lines of optimised code also differ where a compiler has only chosen
/// otherwise.
bool isWeak(const TraceDiff& diff, const TraceDiff::Difference& difference) {
  return diff.eventOf(difference).isLine() && diff.runs[difference.side].trace.isNative();
}

/// A register's value that matters soon makes another line's value differ too.
bool spreads(const TraceDiff& diff, const TraceDiff::Difference& difference) {
  constexpr std::size_t soon = 4;
  if (difference.kind != Lead::Kind::Value) return false;
  for (const auto* later = &difference;
       later != std::to_address(diff.differences.end()) && later->time <= difference.time + soon;
       ++later) {
    if (later->kind == Lead::Kind::Value && !later->isSlight &&
        diff.placeKeyOf(*later) != diff.placeKeyOf(difference))
      return true;
  }
  return false;
}

/// Whether the place has run before, and always alike in both builds.
bool wasSteady(const TraceDiff& diff, const TraceDiff::Difference& difference,
               const AgreeingTick& agreeing) {
  const std::uint64_t place = diff.placeKeyOf(difference);
  return difference.agreements && !agreeing.unsteady.contains(place) &&
         (*difference.agreements > 0 || agreeing.run.contains(place));
}

}  // namespace

AgreeingTick::AgreeingTick(const TraceDiff& diff) {
  for (const TraceDiff::Run& each : diff.runs)
    run.insert(each.placeKeys.begin(), each.placeKeys.end());
  for (const TraceDiff::Difference& difference : diff.differences) {
    unsteady.insert({diff.placeKeyOf(difference),
                     diff.runs.at(difference.side).placeKeys[diff.eventOf(difference).frame]});
    if (!difference.isSlight) differing.insert(diff.placeKeyOf(difference));
  }
}

std::optional<TraceDiff::Difference> partingOf(const TraceDiff& diff,
                                               const AgreeingTick& agreeing) {
  for (const TraceDiff::Difference& difference : diff.differences) {
    if (diff.fieldWrite && !diff.fieldWrite->isSlight && difference.time > diff.fieldWrite->time)
      break;
    const std::uint64_t place = diff.placeKeyOf(difference);
    if (difference.isSlight || agreeing.differing.contains(place)) continue;
    if (isWeak(diff, difference) &&
        !(wasSteady(diff, difference, agreeing) && spreads(diff, difference)))
      continue;
    const GameTrace::Event& event = diff.eventOf(difference);
    if (isShared(diff.runs.at(difference.side).places[event.frame].change) || event.isFieldWrite())
      return difference;
  }
  return diff.fieldWrite;
}

std::vector<const TraceDiff::Difference*> surprisesUpTo(std::size_t end, const TraceDiff& diff,
                                                        const AgreeingTick& agreeing) {
  constexpr int usual = 3;
  const std::span differences(
      diff.differences.begin(),
      std::ranges::upper_bound(diff.differences, end, {}, &TraceDiff::Difference::time));
  std::map<std::uint64_t, int> counts;
  for (const TraceDiff::Difference& difference : differences) {
    if (!difference.isSlight && (difference.side == Now || !difference.counterpart))
      ++counts[diff.placeKeyOf(difference)];
  }
  std::vector<const TraceDiff::Difference*> surprises;
  for (const TraceDiff::Difference& difference : differences) {
    const std::uint64_t place = diff.placeKeyOf(difference);
    if (difference.isSlight ? wasSteady(diff, difference, agreeing)
                            : !agreeing.differing.contains(place) && counts[place] < usual)
      surprises.push_back(&difference);
  }
  return surprises;
}

}  // namespace replay
