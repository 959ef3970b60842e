#include "blame/tracing.h"

#include <fmt/format.h>

#include <algorithm>

#include "blame/build_time.h"
#include "blame/earlier_runs.h"
#include "blame/look_back.h"
#include "blame/ranking.h"
#include "core/error_from.h"

namespace replay {
namespace {

using Window = TraceRequest::Window;

void addNote(Blame& blame, const Message& note) {
  if (std::ranges::count(blame.notes, note) == 0) blame.notes.push_back(note);
}

void noteFailure(Blame& blame, const std::optional<Error>& error) {
  if (error) addNote(blame, "The tick could not be traced: " + error->message() + ".");
}

/// The part of one build's tick that leads up to the time `end`.
Window windowBefore(std::size_t end, const TraceDiff::Run& run) {
  constexpr std::size_t span = 1000;
  const auto effectsAt = [&](std::size_t time) -> std::size_t {
    const auto count = std::ranges::upper_bound(run.times, time) - run.times.begin();
    return count > 0 ? run.trace.events[count - 1].effectsBefore + 1 : 0;
  };
  // Where only some writes are listed, the next one may be at the end of a long tick.
  const std::size_t overrun = run.trace.hasEveryWrite ? 3 : 0;
  return {end > span ? effectsAt(end - span) : 0, effectsAt(end) + overrun};
}

auto findPlace(std::vector<Lead>& leads, const StackFrame& place) {
  return std::ranges::find_if(leads, [&](const Lead& other) {
    return place.line > 0 && other.place().line == place.line && other.place().file == place.file;
  });
}

/// Puts a lead from another tick before the first that is less likely. A line is listed once, and
/// a weak guess comes after all evidence.
void mergeLead(std::vector<Lead>& leads, Lead lead) {
  const double doubt = lead.doubt;
  const bool isWeak = lead.isGuess && doubt > doubtOfDifference;
  const auto isBeside = [&](const Lead& other) {
    return other.place().file == lead.place().file &&
           std::abs(other.place().line - lead.place().line) <= 2;
  };
  if (isWeak && std::ranges::any_of(leads, isBeside)) return;
  if (const auto same = findPlace(leads, lead.place()); same != leads.end()) {
    same->isGuess = same->isGuess && lead.isGuess;
    if (same->doubt <= doubt) return;
    if (lead.kind == Lead::Kind::Changed) lead = std::move(*same);
    lead.doubt = doubt;
    leads.erase(same);
  }
  const auto first =
      isWeak ? std::ranges::find(leads.rbegin(), leads.rend(), false, &Lead::isGuess).base()
             : leads.begin();
  const auto isLessLikely = [&](const Lead& other) { return other.doubt > doubt; };
  leads.insert(std::find_if(first, leads.end(), isLessLikely), std::move(lead));
}

/// What both builds did in one tick, and in the one before it. It borrows the traces.
struct ComparedTick {
  explicit ComparedTick(const std::array<BuildTraces, 2>& traces)
      : sources(traces[Before], traces[Now]),
        agreeing({traces[Before].agreeing, traces[Now].agreeing, sources}),
        diff(traces[Before].failing, traces[Now].failing, sources) {}

  SourceMatch sources;
  AgreeingTick agreeing;
  TraceDiff diff;
};

class LeadFinder {
 public:
  LeadFinder(Blame& blame, const BuildPair& pair)
      : blame_(blame),
        pair_(pair),
        tracers_{Tracer(pair.builds[Before]), Tracer(pair.builds[Now])} {}

  void find(const TracedTick& traced) {
    const std::array<BuildTraces, 2> traces = traceBoth(traced);
    noteLimits();
    if (!blame_.fields.empty() && tracers_[Before].hash == tracers_[Now].hash)
      return addNote(blame_, "The builds did not differ when the tick was traced.");
    const auto untraced = pair_.hashes.find(traced.tick);
    if (untraced != pair_.hashes.end() &&
        untraced->second != std::array{tracers_[Before].hash, tracers_[Now].hash}) {
      addNote(blame_,
              "A build played this tick differently when it was traced, so the leads may mislead.");
    }
    const ComparedTick tick(traces);
    blame_.leads = traced.statesAgree ? leadsDespiteAgreement(tick)
                                      : rankLeads(tick.diff, tick.sources, tick.agreeing);
    for (const std::string& path : tick.sources.editedFiles())
      addNote(blame_, noteOnEditAfterBuild(path));
    if (!blame_.leads.empty() && traces[Now].failing.hasLineNumbers() &&
        !tick.sources.hasBothSources() && tick.sources.editedFiles().empty()) {
      addNote(
          blame_,
          pair_.builds[Now].playback.rollbacks != Rollbacks::None
              ? "Both runs have the same source. Look for what these lines read, and a load does "
                "not restore."
              : "The other build's own source was not found, so no line is marked as changed. A "
                "build of a git revision has it, and gives better leads.");
    }
    if (tick.diff.fieldWrite)
      blame_.field = tick.diff.eventOf(*tick.diff.fieldWrite).values.front().name;
    if (traced.statesAgree || explainsParting(tick.diff, tick.sources, tick.agreeing)) return;
    if (tick.sources.knowsChange() && addEarlierRuns(tick, traced.tick, traces)) return;
    const GameTrace& agreeing = traces[Now].agreeing;
    if (!agreeing.isNative() || !agreeing.hasEveryWrite) return;
    const auto writes =
        std::ranges::count_if(agreeing.events, std::not_fn(&GameTrace::Event::isLine));
    if (const auto earlier = findEarlierParting(pair_, tracers_, tick.sources, traced.tick, writes))
      addLeadsOf(*earlier);
  }

 private:
  void noteLimits() {
    for (const Side side : {Before, Now}) {
      const char* const only = side == Now ? "In this build: " : "In the other build: ";
      for (const std::string& limit : tracers_.at(side).limits) {
        const bool isInBoth = std::ranges::count(tracers_.at(otherThan(side)).limits, limit) > 0;
        addNote(blame_, (isInBoth ? "" : only) + limit);
      }
    }
  }

  static std::vector<Lead> leadsDespiteAgreement(const ComparedTick& tick) {
    std::vector<Lead> leads = changesWithEffect(tick.diff, tick.sources);
    if (leads.empty() && partingOf(tick.diff, tick.agreeing))
      return rankLeads(tick.diff, tick.sources, tick.agreeing);
    return leads;
  }

  /// Returns whether one of those lines made the builds write other values.
  bool addEarlierRuns(const ComparedTick& tick, Tick failing,
                      const std::array<BuildTraces, 2>& traces) {
    constexpr std::size_t mostAdded = 3;
    const std::size_t most = blame_.leads.size() + mostAdded;
    bool hasEffect = false;
    bool hasGuessed = false;
    for (Lead& lead : leadsFromEarlierRuns(pair_, tracers_, tick.sources, failing, traces)) {
      if (blame_.leads.size() == most) break;
      hasEffect = hasEffect || lead.kind != Lead::Kind::Changed;
      // Only one guess may come before what the failing tick shows.
      if (lead.isGuess && std::exchange(hasGuessed, true))
        lead.doubt = std::max(lead.doubt, 2 * doubtOfDifference);
      mergeLead(blame_.leads, std::move(lead));
    }
    return hasEffect;
  }

  /// A long tick is traced twice. Its writes show where its lines are worth tracing.
  std::array<BuildTraces, 2> traceBoth(const TracedTick& traced) {
    std::array<BuildTraces, 2> traces = pair_.onBoth([&](Side side) {
      std::vector<GameTrace> ticks = tracers_.at(side).trace(traced.tick, {traced.fields}, 1);
      return BuildTraces{ticks.size() > 1 ? std::move(ticks.front()) : GameTrace(),
                         std::move(ticks.back())};
    });
    const GameTrace& now = traces[Now].failing;
    if ((traces[Before].failing.hasEveryLine && now.hasEveryLine) || !now.hasLineNumbers())
      return traces;
    const ComparedTick tick(traces);
    const std::optional<TraceDiff::Difference> parting = partingOf(tick.diff, tick.agreeing);
    if (!parting) return traces;
    auto closer = pair_.onBoth([&](Side side) {
      const Window window = windowBefore(parting->time, tick.diff.runs.at(side));
      return std::move(tracers_.at(side).trace(traced.tick, {traced.fields, window}).back());
    });
    for (const Side side : {Before, Now}) traces.at(side).failing = std::move(closer.at(side));
    return traces;
  }

  void addLeadsOf(Tick earlier) {
    const std::array<BuildTraces, 2> traces = traceBoth({earlier});
    const ComparedTick tick(traces);
    std::vector<Lead> leads = rankLeads(tick.diff, tick.sources, tick.agreeing);
    if (leads.empty()) return;
    // With no change to go by, nothing tells this difference from a harmless one.
    const bool isLikelier =
        leads.front().isChanged && (leads.front().kind != Lead::Kind::Changed ||
                                    explainsParting(tick.diff, tick.sources, tick.agreeing));
    leads.resize(std::min<std::size_t>(leads.size(), isLikelier ? 2 : 1));
    for (Lead& lead : leads) lead.why += fmt::format(", at tick {}", earlier.value);
    std::erase_if(leads, [&](const Lead& lead) {
      const auto same = findPlace(blame_.leads, lead.place());
      if (same == blame_.leads.end()) return false;
      if (isLikelier) blame_.leads.erase(same);
      return !isLikelier;
    });
    const auto place = blame_.leads.begin() +
                       std::min<std::ptrdiff_t>(isLikelier ? 0 : 3, std::ssize(blame_.leads));
    blame_.leads.insert(place, leads.begin(), leads.end());
    addNote(blame_, fmt::format("The builds write other values already at tick {}, in memory that "
                                "is no part of the state.",
                                earlier.value));
  }

  Blame& blame_;
  const BuildPair& pair_;
  std::array<Tracer, 2> tracers_;
};

}  // namespace

void addLeads(Blame& blame, const TracedTick& traced, const BuildPair& pair) {
  noteFailure(blame, errorFrom([&] { LeadFinder(blame, pair).find(traced); }));
}

void addWriters(Blame& blame, const TracedTick& traced, const ReplayedBuild& tested) {
  Tracer tracer(tested);
  const std::optional<Error> error = errorFrom([&] {
    const GameTrace trace = std::move(tracer.trace(traced.tick, {traced.fields}).back());
    blame.leads = writersIn(trace);
    const BuildTime built(trace);
    for (Lead& lead : blame.leads) {
      if (!built.isBeforeEditOf(lead.place().file)) continue;
      lead.source.clear();
      addNote(blame, noteOnEditAfterBuild(lead.place().file));
    }
  });
  noteFailure(blame, error);
  for (const std::string& limit : tracer.limits)
    if (std::ranges::count(blame.notes, Message("In this build: " + limit)) == 0)
      addNote(blame, limit);
  if (!blame.leads.empty()) {
    blame.field = blame.leads.front().values.front().name;
  } else if (!error && tracer.limits.empty()) {
    addNote(blame, fmt::format("No write to {} was seen in this tick.", blame.field));
  }
}

}  // namespace replay
