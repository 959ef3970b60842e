#include "blame/ranking.h"

#include <algorithm>

#include "blame/definitions.h"

namespace replay {
namespace {

using Difference = TraceDiff::Difference;

constexpr std::size_t mostLeads = 8;
constexpr std::size_t mostValuesInLead = 4;

/// Registers and the lines of optimised code also differ where a compiler has only chosen
/// otherwise.
bool isWeak(const TraceDiff& diff, const Difference& difference) {
  return diff.eventOf(difference).isLine() && diff.runs[difference.side].trace.isNative();
}

bool hasBothValues(const TraceDiff& diff, const Difference& difference) {
  return difference.counterpart && diff.runs.at(otherThan(difference.side))
                                           .trace.events[*difference.counterpart]
                                           .values.size() == diff.eventOf(difference).values.size();
}

/// Whether the place has run before, and always alike in both builds.
bool wasSteady(const TraceDiff& diff, const Difference& difference, const AgreeingTick& agreeing) {
  const std::uint64_t place = diff.placeKeyOf(difference);
  return difference.agreements && !agreeing.unsteady.contains(place) &&
         (*difference.agreements > 0 || agreeing.run.contains(place));
}

std::string whyOf(Lead::Kind kind, const GameTrace::Event& event) {
  const bool isNote = event.kind == TraceEvent::Kind::Note;
  const std::string verb = event.isLine() ? "runs this" : isNote ? "notes this" : "writes here";
  if (kind == Lead::Kind::OnlyNow) return "only this build " + verb;
  if (kind == Lead::Kind::OnlyBefore) return "only the other build " + verb;
  if (kind == Lead::Kind::Branch) return "the builds go different ways from here";
  return std::string("the builds ") +
         (event.isLine() ? "compute"
          : isNote       ? "note"
                         : "write") +
         " different values here";
}

/// Pairs what the two builds gave, by name and then by order, and leaves out what they agree on.
std::vector<Lead::Value> differingValues(std::vector<TracedValue> a, std::vector<TracedValue> b) {
  std::vector<Lead::Value> values;
  std::erase_if(b, [&](const TracedValue& now) {
    return std::erase_if(a, [&](const TracedValue& old) {
             return old.name == now.name && old.after == now.after;
           }) > 0;
  });
  for (const TracedValue& now : b) {
    const auto old = std::ranges::find(a, now.name, &TracedValue::name);
    values.push_back({now.name, old != a.end() ? old->after : "", now.after});
    if (old != a.end()) a.erase(old);
  }
  for (const TracedValue& old : a) values.push_back({old.name, old.after, ""});
  values.resize(std::min(values.size(), mostValuesInLead));
  return values;
}

/// A changed line that ran before the builds parted.
struct Suspect {
  std::size_t time = 0;  ///< When it ran last.
  Side side = Now;
  std::size_t frame = 0;
  bool ranAsBefore = false;  ///< It then gave the same values in both builds.
  const Difference* difference = nullptr;
  const Definition* definition =
      nullptr;  ///< If set, it is this that changed, and the line uses it.
};

class Ranking {
 public:
  Ranking(const TraceDiff& diff, const SourceMatch& sources, const AgreeingTick& agreeing)
      : diff_(diff),
        sources_(sources),
        agreeing_(agreeing),
        parting_(partingOf(diff, agreeing)),
        definitions_(changedDefinitions(sources)) {
    constexpr int usual = 3;
    std::map<std::uint64_t, int> counts;
    for (const Difference& difference : diff.differences) {
      if (difference.time > end()) break;
      if (!difference.isSlight && (difference.side == Now || !difference.counterpart))
        ++counts[diff.placeKeyOf(difference)];
    }
    for (const Difference& difference : diff.differences) {
      if (difference.time > end()) break;
      const std::uint64_t place = diff.placeKeyOf(difference);
      if (difference.isSlight ? wasSteady(diff, difference, agreeing)
                              : !agreeing.differing.contains(place) && counts[place] < usual)
        surprises_.push_back(&difference);
    }
  }

  std::vector<Lead> leads() {
    const std::vector<Suspect> suspects = rankedSuspects();
    auto suspect = suspects.begin();
    for (; suspect != suspects.end() && leads_.size() < 2; ++suspect) add(*suspect);
    if (suspects.empty()) addLastSurprises(2);
    if (parting_) add(*parting_);
    if (diff_.fieldWrite) add(*diff_.fieldWrite);
    for (int more = 0; suspect != suspects.end() && more < 2; ++suspect, ++more) add(*suspect);
    addLastSurprises(leads_.size() + 2);
    leads_.resize(std::min(leads_.size(), mostLeads));
    return std::move(leads_);
  }

 private:
  [[nodiscard]] std::size_t end() const { return parting_ ? parting_->time : SIZE_MAX; }

  /// Differences that follow each other closely are likely one cause and its effects. So the chain
  /// that ends at the parting comes first, from its start, and then the chain before it.
  void addLastSurprises(std::size_t upTo) {
    constexpr std::size_t longestPause = 60;
    for (std::size_t last = surprises_.size(); last > 0 && leads_.size() < upTo;) {
      std::size_t first = last - 1;
      while (first > 0 && surprises_[first]->time - surprises_[first - 1]->time <= longestPause)
        --first;
      for (std::size_t index = first; index < last && leads_.size() < upTo; ++index)
        add(*surprises_[index]);
      last = first;
    }
  }

  /// Calls `visit` with each frame that an event is in and the event before it was not.
  void forEachLineRun(Side side, const auto& visit) const {
    const TraceDiff::Run& run = diff_.runs[side];
    std::vector<std::size_t> lastSeen(run.trace.frames.size());
    for (std::size_t event = 0; event < run.times.size() && run.times[event] <= end(); ++event) {
      const std::size_t innermost = run.trace.events[event].frame;
      for (std::optional frame = innermost; frame; frame = run.trace.frames[*frame].caller) {
        const bool wasThere = event > 0 && std::exchange(lastSeen[*frame], event + 1) == event;
        if (*frame == innermost || !wasThere) visit(event, *frame);
      }
    }
  }

  [[nodiscard]] std::vector<Suspect> rankedSuspects() const {
    std::map<std::uint64_t, Suspect> lines;
    std::map<std::uint64_t, Suspect> uses;
    for (const Side side : {Before, Now}) {
      const TraceDiff::Run& run = diff_.runs[side];
      forEachLineRun(side, [&](std::size_t event, std::size_t frame) {
        const GameTrace::Event& ran = run.trace.events[event];
        const bool isAsBefore = run.isMatched[event] && frame == ran.frame && !ran.values.empty() &&
                                run.times[event] + 2 < end();
        const Suspect suspect{run.times[event], side, frame, isAsBefore};
        if (side == Now) uses[run.placeKeys[frame]] = suspect;
        if (isShared(run.places[frame].change)) return;
        Suspect& known = lines[run.placeKeys[frame]];
        if (suspect.time >= known.time) known = suspect;
      });
    }
    for (const Difference* difference : surprises_) {
      for (auto* suspects : {&lines, &uses}) {
        const auto found = suspects->find(diff_.placeKeyOf(*difference));
        if (found == suspects->end()) continue;
        if (found->second.difference == nullptr) found->second.difference = difference;
      }
    }
    std::vector<Suspect> suspects;
    for (const auto& [key, suspect] : lines) suspects.push_back(suspect);
    addDefinitions(uses, suspects);
    std::ranges::stable_sort(suspects, {},
                             [&](const Suspect& suspect) { return doubtOf(suspect); });
    return suspects;
  }

  /// How unlikely it is to be the fault. The measure is how long before the parting it ran.
  [[nodiscard]] double doubtOf(const Suspect& suspect) const {
    const TraceDiff::Run& run = diff_.runs.at(suspect.side);
    const std::uint64_t place = run.placeKeys[suspect.frame];
    const LineChange change = run.places[suspect.frame].change;
    double doubt = 20 + static_cast<double>(std::min(end(), run.times.back()) - suspect.time);
    if (suspect.difference != nullptr) doubt /= 20;
    if (!agreeing_.run.contains(place)) doubt /= 5;
    if (suspect.ranAsBefore) doubt *= 5;
    // New code that differs in every tick is most often a counter, a log or a helper.
    if (change != LineChange::Edited && !isShared(change) && agreeing_.run.contains(place))
      doubt *= 5;
    return doubt;
  }

  void addDefinitions(const std::map<std::uint64_t, Suspect>& uses,
                      std::vector<Suspect>& suspects) const {
    std::set<std::pair<std::string_view, int>> ran;
    for (const SourcePlace& place : diff_.runs[Now].places) ran.emplace(place.file, place.line);
    for (const Definition& definition : definitions_) {
      if (ran.contains({definition.place.file, definition.place.line})) continue;
      std::optional<Suspect> best;
      for (const auto& [key, use] : uses) {
        if (best && doubtOf(*best) < doubtOf(use)) continue;
        if (definition.isUsedAt(diff_.runs[Now].places[use.frame], sources_)) best = use;
      }
      if (!best) continue;
      best->definition = &definition;
      suspects.push_back(*best);
    }
  }

  [[nodiscard]] Lead leadAt(Side side, std::size_t frame) const {
    const GameTrace& trace = diff_.runs[side].trace;
    const SourcePlace& place = diff_.runs[side].places[frame];
    Lead lead{.stack = trace.stackAt(frame), .isChanged = place.change != LineChange::None};
    const bool isGone = place.change == LineChange::Removed;
    lead.source = isGone ? sources_.fileAt(lead.place().file).textOf(lead.place().line)
                         : sources_.fileAt(place.file).textOf(place.line);
    for (StackFrame& call : lead.stack) {
      const SourcePlace now = sources_.placeOf(side, call);
      call.file = now.file;
      call.line = now.line;
    }
    return lead;
  }

  [[nodiscard]] Lead leadOf(const Difference& difference) const {
    Lead lead = leadAt(difference.side, difference.frame);
    const GameTrace::Event& event = diff_.eventOf(difference);
    lead.kind = difference.kind;
    lead.why = whyOf(difference.kind, event);
    if (diff_.placeOf(difference).change == LineChange::Removed)
      lead.why = "the change removed this line, which the other build runs";
    if (difference.kind == Lead::Kind::Branch) return lead;
    std::array<std::vector<TracedValue>, 2> values;
    values.at(difference.side) = event.values;
    const Side other = otherThan(difference.side);
    if (difference.counterpart)
      values.at(other) = diff_.runs.at(other).trace.events[*difference.counterpart].values;
    lead.values = differingValues(values[Before], values[Now]);
    return lead;
  }

  void add(const Difference& difference) { add(leadOf(difference)); }

  void add(const Suspect& suspect) {
    Lead lead = suspect.difference != nullptr ? leadOf(*suspect.difference)
                                              : leadAt(suspect.side, suspect.frame);
    if (suspect.definition != nullptr) {
      const SourcePlace& place = suspect.definition->place;
      const std::string function = suspect.definition->isLocal ? lead.place().function : "";
      lead.stack.insert(lead.stack.begin(), {function, place.file, place.line});
      lead.source = sources_.fileAt(place.file).textOf(place.line);
      lead.kind = Lead::Kind::Changed;
      lead.why = suspect.definition->name + " is used before the builds part";
      lead.isChanged = true;
    } else if (suspect.difference == nullptr) {
      const bool isGone =
          diff_.runs.at(suspect.side).places[suspect.frame].change == LineChange::Removed;
      lead.kind = Lead::Kind::Changed;
      lead.why = isGone ? "the change removed this line, which the other build runs"
                        : "it runs before the builds part";
    }
    add(std::move(lead));
  }

  /// A line is listed once. It keeps the first values that are known for it.
  void add(Lead lead) {
    const auto same = std::ranges::find_if(leads_, [&](const Lead& other) {
      const StackFrame& a = lead.place();
      const StackFrame& b = other.place();
      return a.line > 0 ? a.line == b.line && a.file == b.file : a == b;
    });
    if (same == leads_.end()) {
      leads_.push_back(std::move(lead));
    } else if (same->kind == Lead::Kind::Changed && lead.kind != Lead::Kind::Changed) {
      lead.isChanged = true;
      *same = std::move(lead);
    }
  }

  const TraceDiff& diff_;
  const SourceMatch& sources_;
  const AgreeingTick& agreeing_;
  std::optional<Difference> parting_;
  std::vector<Definition> definitions_;
  /// The differences up to the parting that are not usual for their place.
  std::vector<const Difference*> surprises_;
  std::vector<Lead> leads_;
};

}  // namespace

AgreeingTick::AgreeingTick(const TraceDiff& diff) {
  for (const TraceDiff::Run& each : diff.runs)
    run.insert(each.placeKeys.begin(), each.placeKeys.end());
  for (const Difference& difference : diff.differences) {
    unsteady.insert(diff.placeKeyOf(difference));
    if (!difference.isSlight) differing.insert(diff.placeKeyOf(difference));
  }
}

std::optional<Difference> partingOf(const TraceDiff& diff, const AgreeingTick& agreeing) {
  for (const Difference& difference : diff.differences) {
    if (diff.fieldWrite && difference.time > diff.fieldWrite->time) break;
    const std::uint64_t place = diff.placeKeyOf(difference);
    if (difference.isSlight || agreeing.differing.contains(place)) continue;
    if (isWeak(diff, difference) &&
        !(wasSteady(diff, difference, agreeing) && hasBothValues(diff, difference)))
      continue;
    const GameTrace::Event& event = diff.eventOf(difference);
    if (isShared(diff.runs.at(difference.side).places[event.frame].change) || event.isFieldWrite())
      return difference;
  }
  return diff.fieldWrite;
}

std::vector<Lead> rankLeads(const TraceDiff& diff, const SourceMatch& sources,
                            const AgreeingTick& agreeing) {
  return Ranking(diff, sources, agreeing).leads();
}

std::vector<Lead> writersIn(const GameTrace& trace) {
  std::vector<Lead> leads;
  std::map<std::size_t, std::size_t> leadOfFrame;
  for (const GameTrace::Event& event : trace.events) {
    if (!event.isFieldWrite()) continue;
    const auto [known, isNew] = leadOfFrame.try_emplace(event.frame, leads.size());
    if (isNew) {
      const StackFrame& place = trace.frames[event.frame].place;
      leads.push_back({Lead::Kind::WrittenBy, trace.stackAt(event.frame), "written by",
                       std::string(SourceFile(place.file).textOf(place.line))});
    }
    std::vector<Lead::Value>& values = leads[known->second].values;
    for (const auto& [name, before, after] : event.values)
      if (values.size() < mostValuesInLead) values.push_back({name, before, after});
  }
  return leads;
}

}  // namespace replay
