#include "blame/parting.h"

#include <algorithm>

namespace replay {
namespace {

/// Registers and the lines of optimised code also differ where a compiler has only chosen
/// otherwise.
bool isWeak(const TraceDiff& diff, const TraceDiff::Difference& difference) {
  return diff.eventOf(difference).isLine() && diff.runs[difference.side].trace.isNative();
}

bool hasBothValues(const TraceDiff& diff, const TraceDiff::Difference& difference) {
  const GameTrace& other = diff.runs.at(otherThan(difference.side)).trace;
  return difference.counterpart && other.events[*difference.counterpart].values.size() ==
                                       diff.eventOf(difference).values.size();
}

/// How many writes and notes both builds make alike between two times, counted up to `most`.
int agreeingEffects(const TraceDiff& diff, std::size_t from, std::size_t to, int most) {
  const TraceDiff::Run& run = diff.runs[Now];
  int count = 0;
  for (std::size_t event = std::ranges::upper_bound(run.times, from) - run.times.begin();
       event < run.times.size() && run.times[event] < to && count < most; ++event) {
    if (run.isMatched[event] && !run.trace.events[event].isLine()) ++count;
  }
  return count;
}

/// Whether the place has run before, and always alike in both builds.
bool wasSteady(const TraceDiff& diff, const TraceDiff::Difference& difference,
               const AgreeingTick& agreeing) {
  const std::uint64_t place = diff.placeKeyOf(difference);
  return difference.agreements && !agreeing.unsteady.contains(place) &&
         (*difference.agreements > 0 || agreeing.run.contains(place));
}

/// Whether it is a new difference in code that both builds have, or in a field.
bool mayBeParting(const TraceDiff& diff, const TraceDiff::Difference& difference,
                  const AgreeingTick& agreeing) {
  const GameTrace::Event& event = diff.eventOf(difference);
  return !difference.isSlight && !agreeing.differing.contains(diff.placeKeyOf(difference)) &&
         (isShared(diff.runs.at(difference.side).places[event.frame].change) ||
          event.isFieldWrite());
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

std::optional<TraceDiff::Difference> firmPartingOf(const TraceDiff& diff,
                                                   const AgreeingTick& agreeing) {
  std::optional<TraceDiff::Difference> parting = diff.fieldWrite;
  for (const TraceDiff::Difference& difference : diff.differences) {
    if (parting && !parting->isSlight && difference.time > parting->time) break;
    // With no change to go by, a write that only this build makes may be a new counter.
    const bool mayBeNew = !diff.knowsChange && difference.kind == Lead::Kind::OnlyNow &&
                          diff.fieldWrite &&
                          diff.eventOf(difference).kind == TraceEvent::Kind::Write &&
                          !diff.eventOf(difference).isFieldWrite();
    if (!mayBeParting(diff, difference, agreeing) || isWeak(diff, difference) || mayBeNew) continue;
    parting = difference;
    break;
  }
  return parting;
}

std::optional<TraceDiff::Difference> partingOf(const TraceDiff& diff,
                                               const AgreeingTick& agreeing) {
  const std::optional<TraceDiff::Difference> parting = firmPartingOf(diff, agreeing);
  if (!parting) return parting;
  // A register's value can be trusted where it is about to be written.
  constexpr int few = 3;
  for (const TraceDiff::Difference& difference : diff.differences) {
    if (difference.time >= parting->time) break;
    if (isWeak(diff, difference) && mayBeParting(diff, difference, agreeing) &&
        wasSteady(diff, difference, agreeing) && hasBothValues(diff, difference) &&
        agreeingEffects(diff, difference.time, parting->time, few) < few)
      return difference;
  }
  return parting;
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
