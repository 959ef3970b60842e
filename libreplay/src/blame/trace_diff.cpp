#include "blame/trace_diff.h"

#include <algorithm>
#include <set>

#include "blame/event_alignment.h"
#include "blame/keys.h"

namespace replay {
namespace {

/// A compiler or a harmless edit moves work by about this many events.
constexpr std::size_t reach = 16;
/// Once two runs have parted, the rest of their gap says nothing new.
constexpr std::size_t mostExplainedInGap = 40;

TraceDiff::Run runOf(Side side, const GameTrace& trace, const SourceMatch& sources) {
  TraceDiff::Run run{trace};
  // A stack's key leaves out the changed lines, so that it survives a new helper function.
  std::vector<std::uint64_t> stackKeys;
  for (const auto& [frame, caller] : trace.frames) {
    const SourcePlace& place = run.places.emplace_back(sources.placeOf(side, frame));
    std::uint64_t key =
        place.line > 0 ? keyOf(keyOf(0, place.file), place.line) : keyOf(0, frame.function);
    if (place.change == LineChange::Removed) key = keyOf(key, frame.line);
    run.placeKeys.push_back(key);
    run.pathKeys.push_back(keyOf(caller ? run.pathKeys[*caller] : 0, key));
    const std::uint64_t outer = caller ? stackKeys[*caller] : 0;
    stackKeys.push_back(isShared(place.change) ? keyOf(outer, key) : outer);
  }
  for (const GameTrace::Event& event : trace.events)
    run.eventKeys.push_back(
        keyOf((event.isLine() ? run.placeKeys : stackKeys)[event.frame], event));
  run.times.resize(trace.events.size());
  run.isMatched.resize(trace.events.size());
  return run;
}

bool gives(const TraceEvent& event, const std::string& text) {
  return std::ranges::count(event.values, text, &TracedValue::after) > 0;
}

/// Whether both events give a variable or field of one name, and give it other values.
bool contradicts(const TraceEvent& a, const TraceEvent& b) {
  return std::ranges::any_of(a.values, [&](const TracedValue& value) {
    return !value.name.empty() && !gives(b, value.after) &&
           std::ranges::count(b.values, value.name, &TracedValue::name) > 0;
  });
}

/// A path with a position in it names another object in each build, if the tick later reorders the
/// list. One write then goes by two names, or has a name in one build only.
bool differsOnlyInName(const GameTrace::Event& named, const GameTrace::Event& other) {
  if (named.kind != TraceEvent::Kind::Write) return false;
  return !other.isFieldWrite() || (named.values != other.values &&
                                   std::ranges::equal(named.values, other.values, {},
                                                      &TracedValue::after, &TracedValue::after));
}

/// For each field, the events that changed it, and its values.
using FieldHistories = std::map<std::string, std::vector<std::pair<std::size_t, std::string>>>;

FieldHistories fieldHistoriesOf(const GameTrace& trace) {
  FieldHistories histories;
  for (std::size_t index = 0; index < trace.events.size(); ++index) {
    if (!trace.events[index].isFieldWrite()) continue;
    for (const auto& [name, before, after] : trace.events[index].values)
      if (before != after) histories[name].emplace_back(index, after);
  }
  return histories;
}

}  // namespace

TraceDiff::TraceDiff(const GameTrace& before, const GameTrace& now, const SourceMatch& sources)
    : runs{runOf(Before, before, sources), runOf(Now, now, sources)},
      knowsChange(sources.knowsChange()) {
  std::vector<Match> matches =
      alignEvents({before, runs[Before].eventKeys}, {now, runs[Now].eventKeys});
  for (const Match match : matches)
    runs[Before].isMatched[match.a] = runs[Now].isMatched[match.b] = true;
  matches.push_back({before.events.size(), now.events.size()});
  std::size_t clock = 0;
  Gap gap{};
  for (const Match match : matches) {
    gap.end = {match.a, match.b};
    const std::size_t length = std::max(match.a - gap.begin[Before], match.b - gap.begin[Now]);
    for (const Side side : {Before, Now}) {
      std::vector<std::size_t>& times = runs[side].times;
      for (std::size_t event = gap.begin[side]; event < gap.end[side]; ++event)
        times[event] = clock + event - gap.begin[side];
      if (gap.end[side] < times.size()) times[gap.end[side]] = clock + length;
    }
    explain(gap);
    clock += length + 1;
    gap.begin = {match.a + 1, match.b + 1};
  }
  if (!before.hasEveryLine || !now.hasEveryLine)
    dropUncovered([](const GameTrace::Event& event) { return event.isLine(); });
  if (!before.hasEveryWrite || !now.hasEveryWrite) {
    dropUncovered([](const GameTrace::Event& event) {
      return event.kind == TraceEvent::Kind::Write && !event.isFieldWrite();
    });
  }
  std::erase_if(differences, [&](const Difference& difference) {
    const GameTrace::Event& event = eventOf(difference);
    return runs[difference.side].places[event.frame].isUnread && !event.isFieldWrite();
  });
  findFieldWrite();
  countAgreements();
}

void TraceDiff::explain(const Gap& gap) {
  for (std::size_t offset = 0; offset < mostExplainedInGap; ++offset) {
    if (gap.begin[Now] + offset >= gap.end[Now] && gap.begin[Before] + offset >= gap.end[Before])
      return;
    for (const Side side : {Now, Before}) {
      if (gap.begin[side] + offset >= gap.end[side]) continue;
      if (const auto difference = differenceAt(side, gap.begin[side] + offset, gap))
        differences.push_back(*difference);
    }
  }
}

TraceDiff::Surroundings TraceDiff::surroundingsOf(Side side, std::size_t event,
                                                  std::size_t near) const {
  const Run& own = runs[side];
  const Run& other = runs[otherThan(side)];
  const GameTrace::Event& ours = own.trace.events[event];
  Surroundings found;
  std::vector<TracedValue> novel = ours.values;
  const auto distanceOf = [&](std::size_t index) {
    return index > near ? index - near : near - index;
  };
  for (std::size_t index = near - std::min(near, reach);
       index < std::min(near + reach, other.trace.events.size()); ++index) {
    const GameTrace::Event& theirs = other.trace.events[index];
    const bool isSamePlace = other.placeKeys[theirs.frame] == own.placeKeys[ours.frame];
    found.hasPlace = found.hasPlace || isSamePlace;
    if (ours.isLine() || (!other.isMatched[index] && !theirs.isLine()))
      std::erase_if(novel, [&](const TracedValue& value) { return gives(theirs, value.after); });
    if (other.isMatched[index] || theirs.kind != ours.kind) continue;
    if (other.eventKeys[index] == own.eventKeys[event]) return {.hasEvent = true};
    found.isOnlyMoved =
        found.isOnlyMoved || (!knowsChange && ours.isFieldWrite() && theirs.values == ours.values);
    if (isSamePlace && (!found.counterpart || distanceOf(index) < distanceOf(*found.counterpart)))
      found.counterpart = index;
  }
  found.hasValues = novel.empty();
  return found;
}

std::optional<TraceDiff::Difference> TraceDiff::differenceAt(Side side, std::size_t event,
                                                             const Gap& gap) const {
  const Run& own = runs[side];
  const Run& other = runs[otherThan(side)];
  const GameTrace::Event& ours = own.trace.events[event];
  const std::size_t near =
      std::min(gap.begin[otherThan(side)] + event - gap.begin[side], gap.end[otherThan(side)]);
  const auto [hasEvent, hasPlace, isOnlyMoved, hasValues, counterpart] =
      surroundingsOf(side, event, near);
  if (hasEvent) return std::nullopt;
  Difference found{side == Now ? Lead::Kind::OnlyNow : Lead::Kind::OnlyBefore, own.times[event],
                   side, event, ours.frame};
  if (!ours.isLine()) {
    const bool isNamed = ours.isFieldWrite() || ours.kind == TraceEvent::Kind::Note;
    found.isSlight =
        isNamed ? isOnlyMoved ||
                      (counterpart && differsOnlyInName(ours, other.trace.events[*counterpart]))
                : hasValues || (counterpart && other.trace.events[*counterpart].isFieldWrite());
    found.frame = partingFrame(side, event, counterpart.value_or(near));
    if (!counterpart || found.frame != ours.frame) return found;
  } else if (!counterpart) {
    const bool isChanged = !isShared(own.places[ours.frame].change);
    found.isSlight = hasValues && (hasPlace || isChanged);
    const bool followsMatch = event > 0 && event == gap.begin[side];
    if (isChanged) return found;
    found.frame = partingCall(side, event, near);
    if (!followsMatch || !isShared(own.places[found.frame].change)) return found;
    found.kind = Lead::Kind::Branch;
    found.frame = own.trace.events[event - 1].frame;
    return found;
  } else {
    found.isSlight = hasValues && !contradicts(ours, other.trace.events[*counterpart]);
  }
  found.kind = Lead::Kind::Value;
  found.counterpart = counterpart;
  return found;
}

/// A write or a note in a helper, such as a random generator, says little about the helper. The
/// place to look at is the innermost call that the other build does not make around event `near`.
std::size_t TraceDiff::partingFrame(Side side, std::size_t event, std::size_t near) const {
  const Run& own = runs[side];
  const Run& other = runs[otherThan(side)];
  const std::size_t innermost = own.trace.events[event].frame;
  std::set<std::uint64_t> theirs;
  for (std::size_t index = near - std::min(near, reach);
       index < std::min(near + reach, other.trace.events.size()); ++index) {
    if (other.isMatched[index] && index != near) continue;
    for (std::optional frame = other.trace.events[index].frame; frame;
         frame = other.trace.frames[*frame].caller)
      theirs.insert(other.placeKeys[*frame]);
  }
  for (std::optional frame = innermost; frame; frame = own.trace.frames[*frame].caller)
    if (!theirs.contains(own.placeKeys[*frame])) return *frame;
  return innermost;
}

/// The outermost line of an event's stack that the other build does not run around event `near`.
std::size_t TraceDiff::partingCall(Side side, std::size_t event, std::size_t near) const {
  const Run& own = runs[side];
  const Run& other = runs[otherThan(side)];
  std::set<std::uint64_t> theirs;
  for (std::size_t index = near - std::min(near, reach);
       index < std::min(near + reach, other.trace.events.size()); ++index) {
    for (std::optional frame = other.trace.events[index].frame; frame;
         frame = other.trace.frames[*frame].caller)
      theirs.insert(other.pathKeys[*frame]);
  }
  std::size_t outermost = own.trace.events[event].frame;
  for (std::optional frame = outermost; frame; frame = own.trace.frames[*frame].caller)
    if (!theirs.contains(own.pathKeys[*frame])) outermost = *frame;
  return outermost;
}

/// Events of a kind that were traced only in part can be compared only where both builds have them.
void TraceDiff::dropUncovered(bool (*isOfKind)(const GameTrace::Event&)) {
  std::size_t first = SIZE_MAX;
  std::size_t last = SIZE_MAX;
  for (const Run& run : runs) {
    std::size_t lastOfRun = 0;
    for (std::size_t event = 0; event < run.times.size(); ++event) {
      if (!isOfKind(run.trace.events[event])) continue;
      if (run.isMatched[event]) first = std::min(first, run.times[event]);
      lastOfRun = run.times[event];
    }
    last = std::min(last, lastOfRun + 1);
  }
  std::erase_if(differences, [&](const Difference& difference) {
    return isOfKind(eventOf(difference)) && (difference.time < first || difference.time > last);
  });
}

void TraceDiff::countAgreements() {
  struct Record {
    std::size_t agreements = 0;
    std::optional<std::size_t> firstDifference;
  };
  // One run of a line may give several events.
  constexpr std::size_t oneRun = 8;
  std::map<std::uint64_t, Record> records;
  const Run& run = runs[Now];
  std::size_t event = 0;
  for (Difference& difference : differences) {
    for (; event < run.times.size() && run.times[event] + oneRun < difference.time; ++event)
      if (run.isMatched[event]) ++records[run.placeKeys[run.trace.events[event].frame]].agreements;
    Record& record = records[placeKeyOf(difference)];
    if (!record.firstDifference) record.firstDifference = difference.time;
    if (*record.firstDifference + oneRun >= difference.time)
      difference.agreements = record.agreements;
  }
}

void TraceDiff::findFieldWrite() {
  std::array histories = {fieldHistoriesOf(runs[Before].trace), fieldHistoriesOf(runs[Now].trace)};
  for (const Side side : {Now, Before}) {
    const Side opposite = otherThan(side);
    for (const auto& [field, ours] : histories[side]) {
      const auto& theirs = histories[opposite][field];
      const auto value = [](const auto& write) -> const std::string& { return write.second; };
      const auto [own, other] = std::ranges::mismatch(ours, theirs, {}, value, value);
      if (own == ours.end()) continue;
      const std::size_t event = own->first;
      const auto isThis = [&](const Difference& each) {
        return each.side == side && each.event == event;
      };
      const auto explained = std::ranges::find_if(differences, isThis);
      const bool isSlight =
          runs[side].isMatched[event] || (explained != differences.end() && explained->isSlight);
      if (fieldWrite && std::tie(fieldWrite->isSlight, fieldWrite->time) <=
                            std::tie(isSlight, runs[side].times[event]))
        continue;
      const std::size_t frame = runs[side].trace.events[event].frame;
      fieldWrite = {side == Now ? Lead::Kind::OnlyNow : Lead::Kind::OnlyBefore,
                    runs[side].times[event], side, event, frame};
      fieldWrite->isSlight = isSlight;
      if (other == theirs.end()) continue;
      const std::size_t theirFrame = runs[opposite].trace.events[other->first].frame;
      if (runs[opposite].placeKeys[theirFrame] != runs[side].placeKeys[frame]) continue;
      fieldWrite->kind = Lead::Kind::Value;
      fieldWrite->counterpart = other->first;
    }
  }
}

}  // namespace replay
