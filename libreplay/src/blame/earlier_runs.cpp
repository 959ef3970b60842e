#include "blame/earlier_runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "blame/definitions.h"
#include "blame/ranking.h"
#include "core/error_from.h"

namespace replay {
namespace {

/// A line that has run in this many ticks runs often, and is watched no longer.
constexpr std::size_t oftenRun = 32;
constexpr int nearLines = 2;

using FileAndLine = std::pair<std::string, int>;

/// A changed line, and what is known of its runs.
struct Suspect {
  Side side = Now;
  StackFrame own;     ///< As that side's build names it.
  SourcePlace place;  ///< In the tested build's source.
  std::string name;   ///< The constant or table that it defines, if it is its uses that run.
  std::vector<FileAndLine> watched;
  std::set<Tick> ticks;
  /// The last tick in which a part of it, such as a branch, ran for the first time.
  std::optional<Tick> latestNovelty;
  Stack stack;

  [[nodiscard]] double doubt(Tick failing) const {
    constexpr std::int64_t shortly = 64;
    double doubt = place.change == LineChange::Altered   ? 20
                   : place.change == LineChange::Removed ? 40
                   : place.change == LineChange::Edited  ? 60
                                                         : 90;
    if (latestNovelty && *latestNovelty + shortly >= failing) doubt /= 1.5;
    if (ticks.size() >= oftenRun) doubt *= place.change == LineChange::Altered ? 2 : 4;
    return doubt;
  }
};

std::vector<Suspect> suspectsOf(const SourceMatch& sources) {
  constexpr std::size_t mostUses = 200;
  std::vector<Suspect> suspects;
  const auto add = [&](Side side, const StackFrame& own) {
    const SourcePlace place = sources.placeOf(side, own);
    if (tokensOf(sources.fileAt(own.file).codeOf(own.line)).size() > 1)
      suspects.push_back({side, own, place, "", {{own.file, own.line}}});
  };
  for (const SourcePlace& place : sources.changedLines()) {
    if (!isShared(place.change) && place.change != LineChange::Removed)
      add(Now, {.file = place.file, .line = place.line});
  }
  for (const StackFrame& line : sources.removedLines()) add(Before, line);
  for (const Definition& definition : changedDefinitions(sources)) {
    const auto suspect = std::ranges::find_if(suspects, [&](const Suspect& each) {
      return each.place.line == definition.place.line && each.place.file == definition.place.file;
    });
    // A statement that sets a member runs by itself.
    const std::string_view code =
        sources.fileAt(definition.place.file).textOf(definition.place.line);
    const std::size_t member = code.find("." + definition.name);
    if (member != 0 && member != std::string_view::npos) continue;
    if (definition.isLocal || suspect == suspects.end() || suspect->side != Now ||
        !suspect->name.empty())
      continue;
    suspect->name = definition.name;
    for (const SourcePlace& use : sources.linesWithName(definition.name))
      if (suspect->watched.size() < mostUses) suspect->watched.emplace_back(use.file, use.line);
  }
  return suspects;
}

class EarlierRuns {
 public:
  EarlierRuns(const BuildPair& pair, std::array<Tracer, 2>& tracers, const SourceMatch& sources,
              Tick failing, const std::array<BuildTraces, 2>& traces)
      : pair_(pair),
        tracers_(tracers),
        sources_(sources),
        failing_(failing),
        traces_(traces),
        startTick_(pair.builds[Now].open()->header().firstTick - 1),
        suspects_(suspectsOf(sources)) {}

  std::vector<Lead> leads() {
    // A game that cannot be watched or traced so far back still has its changed lines listed.
    if (failing_ > startTick_) {
      errorFrom([&] {
        pair_.onBoth([&](Side side) { return watch(side); });
        std::ranges::stable_sort(suspects_, {}, [&](auto& each) { return each.doubt(failing_); });
        compare(chooseTicks());
      });
    }
    std::vector<Lead> unseen;
    for (const Suspect& suspect : suspects_)
      (suspect.ticks.empty() ? unseen : leads_).push_back(leadOf(suspect));
    constexpr std::size_t few = 3;
    if (unseen.size() <= few && std::ranges::all_of(leads_, &Lead::isGuess))
      std::ranges::move(unseen, std::back_inserter(leads_));
    // The builds differ, so the one line in which their sources do is no guess.
    if (suspects_.size() == 1 && sources_.editedFiles().empty() && !suspects_[0].ticks.empty())
      for (Lead& lead : leads_) lead.isGuess = false;
    std::ranges::stable_sort(leads_, {}, &Lead::doubt);
    return std::move(leads_);
  }

 private:
  /// Where native code has the watched lines and those near them.
  std::map<FileAndLine, std::vector<StackFrame>> codeOfLines(Side side) {
    std::map<std::string, std::set<int>> wanted;
    for (const Suspect& suspect : suspects_) {
      if (suspect.side != side) continue;
      for (const auto& [file, line] : suspect.watched)
        for (int near = -nearLines; near <= nearLines; ++near) wanted[file].insert(line + near);
    }
    const auto isWanted = [&](const std::string& file, int line) {
      const auto lines = wanted.find(file);
      return lines != wanted.end() && lines->second.contains(line);
    };
    std::set<std::string> modules;
    for (const Trace::Frame& frame : traces_.at(side).failing.frames)
      if (frame.place.line > 0 && !wanted.empty()) modules.insert(frame.place.module);
    std::map<FileAndLine, std::vector<StackFrame>> code;
    for (const std::string& module : modules) {
      for (const StackFrame& start : tracers_.at(side).symbols().startsOfLines(module, isWanted))
        code[{start.file, start.line}].push_back(start);
    }
    return code;
  }

  /// Finds the ticks of one side's suspects. Returns whether the game could tell.
  bool watch(Side side) {
    const bool isNative = traces_.at(side).failing.isNative();
    auto code = isNative ? codeOfLines(side) : std::map<FileAndLine, std::vector<StackFrame>>();
    std::vector<StackFrame> places;
    std::vector<Suspect*> owners;
    for (Suspect& suspect : suspects_) {
      if (suspect.side != side) continue;
      for (const auto& [file, line] : suspect.watched) {
        if (!isNative) places.push_back({.file = file, .line = line});
        // A compiler often gives a line's work to its neighbour.
        for (const int near : {0, 1, -1, nearLines, -nearLines}) {
          const std::vector<StackFrame>& starts = code[{file, line + near}];
          places.insert(places.end(), starts.begin(), starts.end());
          if (!starts.empty() || !suspect.name.empty() || !sources_.fileAt(file).isIndented(line))
            break;
        }
      }
      owners.resize(places.size(), &suspect);
    }
    const auto ticks = tracers_.at(side).ticksOf(places, failing_ - 1, oftenRun);
    for (std::size_t index = 0; ticks && index < places.size(); ++index) {
      const std::vector<Tick>& runs = (*ticks)[index];
      if (runs.empty()) continue;
      Suspect& suspect = *owners[index];
      suspect.ticks.insert(runs.begin(), runs.end());
      suspect.latestNovelty = std::max(suspect.latestNovelty.value_or(startTick_), runs.front());
      if (!isNative || !suspect.stack.empty()) continue;
      Stack stack = tracers_.at(side).symbols().resolve(
          StackFrame{.module = places[index].module, .address = places[index].address});
      stack.erase(stack.begin(), std::ranges::find(stack, places[index].file, &StackFrame::file));
      suspect.stack = std::move(stack);
    }
    return ticks.has_value();
  }

  /// A wrong value shows when its line first runs, and a wrong condition when it first matters.
  [[nodiscard]] std::set<Tick> chooseTicks() const {
    constexpr std::size_t mostTicks = 12;
    constexpr std::size_t mostEvents = 200'000;
    const std::size_t most = std::clamp<std::size_t>(
        mostEvents / (traces_[Now].failing.events.size() + 1), 2, mostTicks);
    std::set<Tick> ticks;
    for (const Suspect& suspect : suspects_) {
      if (suspect.ticks.empty()) continue;
      const bool isRare = suspect.ticks.size() < oftenRun;
      for (const Tick tick : {*suspect.latestNovelty, *suspect.ticks.begin(),
                              isRare ? *suspect.ticks.rbegin() : *suspect.ticks.begin()})
        if (ticks.size() < most) ticks.insert(tick);
    }
    return ticks;
  }

  void compare(const std::set<Tick>& ticks) {
    if (ticks.empty()) return;
    const auto traces = pair_.onBoth([&](Side side) { return tracers_.at(side).traceEach(ticks); });
    double factor = 1;
    std::size_t index = 0;
    for (const Tick tick : ticks) {
      std::vector<Lead> leads =
          changesWithEffect({traces[Before][index], traces[Now][index], sources_}, sources_);
      for (Lead& lead : leads) {
        lead.why += ", " + when(tick);
        lead.doubt *= factor;
        leads_.push_back(std::move(lead));
      }
      // What differs later may be a mere effect of this.
      if (!leads.empty()) factor = 2;
      for (Suspect& suspect : suspects_) takeStack(suspect, traces.at(suspect.side)[index]);
      ++index;
    }
  }

  static void takeStack(Suspect& suspect, const GameTrace& trace) {
    const auto found = std::ranges::find_if(trace.frames, [&](const Trace::Frame& frame) {
      return std::ranges::any_of(suspect.watched, [&](const FileAndLine& line) {
        return frame.place.line == line.second && frame.place.file == line.first;
      });
    });
    if (found != trace.frames.end()) suspect.stack = trace.stackAt(found - trace.frames.begin());
  }

  [[nodiscard]] std::string when(Tick tick) const {
    return tick == startTick_ ? "at the start" : fmt::format("at tick {}", tick.value);
  }

  [[nodiscard]] Lead leadOf(const Suspect& suspect) const {
    constexpr double doubtOfUnseen = 500;
    Lead lead{.kind = Lead::Kind::Changed,
              .stack = suspect.stack,
              .why = "it was not seen to run in this tick",
              .source = std::string(sources_.fileAt(suspect.own.file).textOf(suspect.own.line)),
              .isChanged = true,
              .isGuess = true,
              .doubt = doubtOfUnseen};
    for (StackFrame& call : lead.stack) {
      const SourcePlace now = sources_.placeOf(suspect.side, call);
      call.file = now.file;
      call.line = now.line;
    }
    if (lead.stack.empty() || !suspect.name.empty()) lead.stack.emplace(lead.stack.begin());
    lead.stack.front().file = suspect.place.file;
    lead.stack.front().line = suspect.place.line;
    if (suspect.ticks.empty()) {
      if (suspect.side == Before) lead.why = "the change removed this line, and " + lead.why;
      return lead;
    }
    lead.why = fmt::format("{} earlier, first {}",
                           !suspect.name.empty() ? suspect.name + " was used"
                           : suspect.side == Now
                               ? "it ran"
                               : "the change removed this line, which the other build ran",
                           when(*suspect.ticks.begin()));
    lead.doubt = suspect.doubt(failing_);
    return lead;
  }

  const BuildPair& pair_;
  std::array<Tracer, 2>& tracers_;
  const SourceMatch& sources_;
  Tick failing_;
  const std::array<BuildTraces, 2>& traces_;
  Tick startTick_;
  std::vector<Suspect> suspects_;
  std::vector<Lead> leads_;
};

}  // namespace

std::vector<Lead> leadsFromEarlierRuns(const BuildPair& pair, std::array<Tracer, 2>& tracers,
                                       const SourceMatch& sources, Tick failing,
                                       const std::array<BuildTraces, 2>& traces) {
  return EarlierRuns(pair, tracers, sources, failing, traces).leads();
}

}  // namespace replay
