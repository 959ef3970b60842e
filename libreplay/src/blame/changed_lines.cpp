#include "blame/changed_lines.h"

#include <algorithm>
#include <cmath>

namespace replay {
namespace {

using LinesByKey = std::map<std::uint64_t, ChangedLine>;

/// A compiler may put a line's effect before the line itself, by about this many events.
constexpr std::size_t reordering = 6;

/// Adds each line of one build, changed or not, with its last run up to the time `end`.
void addLastRuns(LinesByKey& lines, Side side, const TraceDiff::Run& run, std::size_t end) {
  const std::size_t last = end + (run.trace.isNative() ? reordering : 0);
  std::vector<std::size_t> lastSeen(run.trace.frames.size());
  for (std::size_t index = 0; index < run.times.size() && run.times[index] <= last; ++index) {
    const GameTrace::Event& event = run.trace.events[index];
    const std::size_t time = run.times[index];
    for (std::optional frame = event.frame; frame; frame = run.trace.frames[*frame].caller) {
      // A caller's line counts when its call begins, and not while it lasts.
      const bool wasThere = std::exchange(lastSeen[*frame], index + 1) == index && index > 0;
      ChangedLine& line = lines[run.placeKeys[*frame]];
      const bool isUnderWay = time == end && !run.isMatched[index];
      line.isUnderWay = line.isUnderWay || isUnderWay;
      if (wasThere && *frame != event.frame) continue;
      const bool ranAsBefore =
          run.isMatched[index] && *frame == event.frame && !event.values.empty() && time + 2 < end;
      line.firstTime = std::min(line.firstTime, time);
      if (time >= line.time)
        line = {side, *frame, time, ranAsBefore, line.isUnderWay, line.firstTime};
    }
  }
}

/// By place: whether the other build made each write of a line and its calls, up to the time `end`.
std::map<std::uint64_t, bool> writesAsBefore(const TraceDiff& diff, std::size_t end) {
  std::map<std::uint64_t, bool> isAsBefore;
  for (const TraceDiff::Run& run : diff.runs) {
    for (std::size_t index = 0; index < run.times.size() && run.times[index] <= end; ++index) {
      const GameTrace::Event& event = run.trace.events[index];
      if (event.isLine() || run.places[event.frame].isUnread) continue;
      for (std::optional frame = event.frame; frame; frame = run.trace.frames[*frame].caller) {
        if (isShared(run.places[*frame].change)) continue;
        isAsBefore.try_emplace(run.placeKeys[*frame], true).first->second &= run.isMatched[index];
      }
    }
  }
  return isAsBefore;
}

/// The measure is how much the builds still did alike after the line had run.
double doubtOf(const ChangedLine& line, std::size_t agreementsSince, const TraceDiff& diff,
               const AgreeingTick& agreeing) {
  const TraceDiff::Run& run = diff.runs.at(line.side);
  const LineChange change = run.places[line.frame].change;
  constexpr std::size_t longAgo = 1000;
  const bool ranWithNoHarm =
      agreeing.run.contains(run.placeKeys[line.frame]) || line.firstTime + longAgo < line.time;
  double doubt = 5 + std::pow(agreementsSince, 0.75);
  if (change == LineChange::Altered) doubt /= 5;
  if (line.surprise != nullptr) doubt /= line.surprise->kind == Lead::Kind::Value ? 6 : 2;
  if (line.gaveOtherValues) doubt /= 3;
  if (line.isUnderWay) doubt /= 2;
  if (line.ranAsBefore) doubt *= 5;
  if (ranWithNoHarm) doubt *= 5;
  // New code that runs in every tick is most often a counter, a log or a helper.
  if (ranWithNoHarm && (change == LineChange::Moved || change >= LineChange::Added)) doubt *= 5;
  return doubt;
}

/// The times of the events that both builds have.
std::vector<std::size_t> agreementsIn(const TraceDiff::Run& run) {
  std::vector<std::size_t> times;
  for (std::size_t event = 0; event < run.times.size(); ++event)
    if (run.isMatched[event]) times.push_back(run.times[event]);
  return times;
}

/// Every line that ran up to the time `end`, with how it differed between the builds.
LinesByKey linesRunBefore(std::size_t end, const TraceDiff& diff, const AgreeingTick& agreeing) {
  LinesByKey lines;
  for (const Side side : {Before, Now}) addLastRuns(lines, side, diff.runs.at(side), end);
  for (const TraceDiff::Difference* surprise : surprisesUpTo(end, diff, agreeing)) {
    const auto found = lines.find(diff.placeKeyOf(*surprise));
    if (found != lines.end() && found->second.surprise == nullptr && !surprise->isSlight)
      found->second.surprise = surprise;
  }
  for (const TraceDiff::Difference& difference : diff.differences) {
    const auto found = lines.find(diff.placeKeyOf(difference));
    if (difference.kind == Lead::Kind::Value && !difference.isSlight && found != lines.end() &&
        difference.time <= found->second.time && difference.time + reordering > found->second.time)
      found->second.gaveOtherValues = true;
  }
  return lines;
}

/// Adds the changed lines that no trace names, each by way of one of `lines`.
void addLinesWithNoCode(std::vector<ChangedLine>& changed, const LinesByKey& lines,
                        const TraceDiff& diff, const SourceMatch& sources) {
  std::set<std::pair<std::string_view, int>> ran;
  for (const SourcePlace& place : diff.runs[Now].places) ran.emplace(place.file, place.line);
  const auto likeliestWhere = [&](const auto& fits) {
    const ChangedLine* best = nullptr;
    for (const auto& [key, line] : lines)
      if ((best == nullptr || line.doubt < best->doubt) &&
          fits(diff.runs.at(line.side).places[line.frame]))
        best = &line;
    return best;
  };
  for (const Definition& definition : changedDefinitions(sources)) {
    if (ran.contains({definition.place.file, definition.place.line})) continue;
    const ChangedLine* use = likeliestWhere(
        [&](const SourcePlace& place) { return definition.isUsedAt(place, sources); });
    if (use != nullptr) changed.emplace_back(*use).definition = definition;
  }
  // A compiler often gives a line's work to its neighbour.
  for (const SourcePlace& silent :
       diff.runs[Now].trace.isNative() ? sources.changedLines() : std::vector<SourcePlace>()) {
    if (silent.change < LineChange::Edited || ran.contains({silent.file, silent.line})) continue;
    const SourceFile& file = sources.fileAt(silent.file);
    if (!file.isIndented(silent.line) || tokensOf(file.codeOf(silent.line)).size() < 2) continue;
    const ChangedLine* near = likeliestWhere([&](const SourcePlace& place) {
      return isShared(place.change) && std::abs(place.line - silent.line) <= 3 &&
             place.file == silent.file;
    });
    if (near != nullptr) {
      changed.emplace_back(*near).beside = silent;
      changed.back().doubt *= 3;
    }
    // It also gives a case's work to another case that does the same.
    const int switchLine = file.switchAround(silent.line);
    const ChangedLine* choice = likeliestWhere([&](const SourcePlace& place) {
      return switchLine > 0 && place.line == switchLine && place.file == silent.file;
    });
    if (choice != nullptr && (choice->surprise != nullptr || choice->isUnderWay))
      changed.emplace_back(*choice).beside = silent;
  }
}

}  // namespace

std::vector<ChangedLine> changedLinesBefore(std::size_t end, const TraceDiff& diff,
                                            const SourceMatch& sources,
                                            const AgreeingTick& agreeing) {
  LinesByKey lines = linesRunBefore(end, diff, agreeing);
  const auto placeOf = [&](const ChangedLine& line) -> const SourcePlace& {
    return diff.runs.at(line.side).places[line.frame];
  };
  const std::vector<std::size_t> agreements = agreementsIn(diff.runs[Now]);
  const auto agreementsBefore = [&](std::size_t time) {
    return std::ranges::lower_bound(agreements, time) - agreements.begin();
  };
  std::vector<ChangedLine> changed;
  std::map<std::uint64_t, bool> isAsBefore = writesAsBefore(diff, end + reordering);
  for (auto& [key, line] : lines) {
    const std::size_t since = std::abs(agreementsBefore(end) - agreementsBefore(line.time));
    line.doubt = doubtOf(line, since, diff, agreeing);
    // Just before the parting, a line's other work may be what has not been written yet.
    constexpr std::size_t justBefore = 20;
    line.wroteAsBefore = isAsBefore[key] && !line.isUnderWay &&
                         (since > justBefore || agreeing.run.contains(key)) &&
                         placeOf(line).change != LineChange::Altered;
    if (!isShared(placeOf(line).change) && !placeOf(line).isUnread) changed.push_back(line);
  }
  addLinesWithNoCode(changed, lines, diff, sources);
  return changed;
}

}  // namespace replay
