#include "blame/ranking.h"

#include <algorithm>

#include "blame/changed_lines.h"

namespace replay {
namespace {

using Difference = TraceDiff::Difference;

constexpr std::size_t mostLeads = 8;
constexpr std::size_t mostValuesInLead = 4;
constexpr const char* whyRemoved = "the change removed this line, which the other build runs";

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

bool namesValue(const Lead& lead) {
  return !lead.values.empty() && !lead.values.front().name.empty();
}

bool isComparison(std::string_view code) {
  for (const std::string_view sign : {" < ", " > ", "<=", ">=", "==", "!="})
    if (code.find(sign) != std::string_view::npos) return true;
  return code.starts_with("if") || code.starts_with("while");
}

bool isLikely(const ChangedLine& line) {
  return line.doubt <= mostDoubtOfLikely && !line.wroteAsBefore;
}

class Ranking {
 public:
  Ranking(const TraceDiff& diff, const SourceMatch& sources, const AgreeingTick& agreeing)
      : diff_(diff), sources_(sources), agreeing_(agreeing), parting_(partingOf(diff, agreeing)) {}

  std::vector<Lead> leads() {
    std::vector<ChangedLine> changed = rankedChanges();
    // What has done no harm that could be seen comes after the evidence.
    const auto harmless =
        std::ranges::stable_partition(changed, std::not_fn(&ChangedLine::wroteAsBefore)).begin();
    auto line = changed.begin();
    const auto isWorthListing = [&] {
      return leads_.size() < 2 || (leads_.size() < 3 && line->doubt < 4 * changed.front().doubt);
    };
    for (; line != harmless && isWorthListing(); ++line)
      if (!isBesideLead(*line)) add(*line);
    if (leads_.empty()) addRunUp();
    if (isPartingInCallOfFieldWrite()) add(*diff_.fieldWrite);
    if (parting_) add(*parting_);
    if (diff_.fieldWrite) add(*diff_.fieldWrite);
    for (int more = 0; line != changed.end() && more < 2; ++line, ++more) add(*line);
    const std::vector<const Difference*> surprises = surprisesUpTo(end(), diff_, agreeing_);
    const std::size_t most = std::min(leads_.size() + 2, mostLeads);
    for (auto last = surprises.rbegin(); last != surprises.rend() && leads_.size() < most; ++last)
      add(**last, !leads_.empty());
    return std::move(leads_);
  }

  std::vector<Lead> effects() {
    std::map<std::uint64_t, const Difference*> writes;
    for (const Difference& difference : diff_.differences) {
      const GameTrace::Event& event = diff_.eventOf(difference);
      const bool isValue = difference.kind == Lead::Kind::Value;
      // A script's lines show what they store. Those of native code show only registers.
      if (!difference.isSlight &&
          (!event.isLine() || (isValue && !diff_.runs[Now].trace.isNative())))
        writes.try_emplace(diff_.placeKeyOf(difference), &difference);
    }
    std::vector<ChangedLine> changed;
    for (ChangedLine& line : changedLinesBefore(wholeTick(), diff_, sources_, agreeing_)) {
      const auto write = writes.find(diff_.runs.at(line.side).placeKeys[line.frame]);
      if (write == writes.end()) continue;
      line.surprise = write->second;
      line.wroteAsBefore = false;
      line.doubt = write->second->kind == Lead::Kind::OnlyNow || line.beside ? 12 : 4;
      changed.push_back(std::move(line));
    }
    if (parting_) std::ranges::copy_if(rankedChanges(), std::back_inserter(changed), isLikely);
    std::ranges::stable_sort(changed, {}, &ChangedLine::doubt);
    for (const ChangedLine& line : changed) add(line);
    return std::move(leads_);
  }

  [[nodiscard]] bool hasLikelyChange() const {
    return std::ranges::any_of(rankedChanges(), isLikely);
  }

 private:
  [[nodiscard]] std::size_t wholeTick() const {
    return diff_.runs[Now].times.size() + diff_.runs[Before].times.size();
  }
  [[nodiscard]] std::size_t end() const { return parting_ ? parting_->time : wholeTick(); }

  /// The line that hands a helper other values says more than the helper.
  [[nodiscard]] bool isPartingInCallOfFieldWrite() const {
    if (!parting_ || !diff_.fieldWrite) return false;
    const TraceDiff::Run& run = diff_.runs.at(parting_->side);
    const std::optional<std::size_t> caller = run.trace.frames[parting_->frame].caller;
    return caller && run.placeKeys[*caller] == diff_.placeKeyOf(*diff_.fieldWrite);
  }

  /// Whoever reads one lead also sees the lines beside it.
  [[nodiscard]] bool isBesideLead(const ChangedLine& line) const {
    const SourcePlace& place = line.definition ? line.definition->place
                               : line.beside   ? *line.beside
                                               : diff_.runs.at(line.side).places[line.frame];
    return std::ranges::any_of(leads_, [&](const Lead& lead) {
      return lead.place().file == place.file && std::abs(lead.place().line - place.line) <= 2;
    });
  }

  /// The parting may be a harmless difference that only this tick has. So what runs before a
  /// later and surer one counts too, for less.
  [[nodiscard]] std::vector<ChangedLine> rankedChanges() const {
    std::vector<ChangedLine> lines = changedLinesBefore(end(), diff_, sources_, agreeing_);
    for (const auto& [later, doubt] :
         {std::pair(firmPartingOf(diff_, agreeing_), 2), {diff_.fieldWrite, 10}}) {
      if (!later || later->time <= end()) continue;
      for (ChangedLine& line : changedLinesBefore(later->time, diff_, sources_, agreeing_))
        lines.emplace_back(std::move(line)).doubt *= doubt;
    }
    std::ranges::stable_sort(lines, {}, &ChangedLine::doubt);
    return lines;
  }

  /// With no change to go by: differences that follow each other closely are likely one cause and
  /// its effects. This adds the start of the run of them that ends at the parting. A difference
  /// that the builds often have can be the cause too, if it has never mattered before.
  void addRunUp() {
    constexpr std::size_t longestPause = 5;
    constexpr std::size_t longestRun = 60;
    const auto last = std::ranges::upper_bound(diff_.differences, end(), {}, &Difference::time);
    auto first = last;
    for (std::size_t time = end(); first != diff_.differences.begin(); time = (--first)->time) {
      const std::size_t earlier = std::prev(first)->time;
      if (earlier + longestPause < time || earlier + longestRun < end()) break;
    }
    const std::vector<const Difference*> surprises = surprisesUpTo(end(), diff_, agreeing_);
    const auto isSurprise = [&](const Difference& each) {
      return std::ranges::binary_search(surprises, &each);
    };
    if (const auto found = std::find_if(first, last, isSurprise); found != last) add(*found);
    if (parting_) add(*parting_);
    if (parting_) addCallerOfHelper(*parting_);
    // Values say more than a line that one build lacks, and each function is named once.
    for (const bool needsValues : {true, false}) {
      for (auto each = first; each != last && leads_.size() < 3; ++each) {
        if (needsValues && each->kind != Lead::Kind::Value) continue;
        Lead lead = leadOf(*each);
        const auto isThere = [&](const Lead& other) {
          return other.place().function == lead.place().function;
        };
        if (std::ranges::none_of(leads_, isThere)) add(std::move(lead));
      }
    }
  }

  /// What goes wrong in a function that many lines call is more often its caller's fault.
  void addCallerOfHelper(const Difference& difference) {
    const TraceDiff::Run& run = diff_.runs.at(difference.side);
    const auto isHelper = [&](std::size_t frame) {
      std::set<std::uint64_t> callers;
      for (const auto& [place, caller] : run.trace.frames)
        if (caller && place.function == run.trace.frames[frame].place.function)
          callers.insert(run.placeKeys[*caller]);
      return callers.size() > 1;
    };
    std::size_t frame = difference.frame;
    while (run.trace.frames[frame].caller && isHelper(frame))
      frame = *run.trace.frames[frame].caller;
    if (frame == difference.frame) return;
    Lead lead = leadAt(difference.side, frame);
    lead.kind = difference.kind;
    lead.why = "the builds part in a call from here";
    add(std::move(lead));
  }

  [[nodiscard]] Lead leadAt(Side side, std::size_t frame) const {
    // The change may have moved the line into another function.
    const std::vector<std::uint64_t>& keys = diff_.runs[Now].placeKeys;
    const std::size_t same =
        std::ranges::find(keys, diff_.runs.at(side).placeKeys[frame]) - keys.begin();
    if (side == Before && same < keys.size() &&
        diff_.runs[Now].trace.frames[same].place.function !=
            diff_.runs[Before].trace.frames[frame].place.function)
      return leadAt(Now, same);
    const GameTrace& trace = diff_.runs[side].trace;
    const SourcePlace& place = diff_.runs[side].places[frame];
    Lead lead{.stack = trace.stackAt(frame),
              .isChanged = place.change != LineChange::None,
              .doubt = doubtOfDifference};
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

  /// A compiler may store a line's value in steps. If both builds have just written the field at
  /// this line, one write more only gives it another value.
  void pairWithEarlierWrite(Difference& difference) const {
    constexpr std::size_t oneRun = 8;
    const GameTrace::Event& ours = diff_.eventOf(difference);
    if (difference.counterpart || !ours.isFieldWrite()) return;
    const TraceDiff::Run& other = diff_.runs.at(otherThan(difference.side));
    for (std::size_t event =
             std::ranges::upper_bound(other.times, difference.time) - other.times.begin();
         event-- > 0 && other.times[event] + oneRun >= difference.time;) {
      const GameTrace::Event& theirs = other.trace.events[event];
      if (!theirs.isFieldWrite() || theirs.values.front().name != ours.values.front().name)
        continue;
      if (other.placeKeys[theirs.frame] != diff_.placeKeyOf(difference) ||
          theirs.values.front().after == ours.values.front().after)
        return;
      difference.kind = Lead::Kind::Value;
      difference.counterpart = event;
      return;
    }
  }

  [[nodiscard]] Lead leadOf(Difference difference) const {
    pairWithEarlierWrite(difference);
    Lead lead = leadAt(difference.side, difference.frame);
    const GameTrace::Event& event = diff_.eventOf(difference);
    lead.kind = difference.kind;
    lead.why = whyOf(difference.kind, event);
    if (diff_.placeOf(difference).change == LineChange::Removed) lead.why = whyRemoved;
    if (difference.kind == Lead::Kind::Branch) return lead;
    std::array<std::vector<TracedValue>, 2> values;
    values.at(difference.side) = event.values;
    const Side other = otherThan(difference.side);
    if (difference.counterpart)
      values.at(other) = diff_.runs.at(other).trace.events[*difference.counterpart].values;
    lead.values = differingValues(values[Before], values[Now]);
    // Registers have no names, and those that only one build fills are mere steps of its work.
    // For a changed comparison, each build may load another of its operands.
    if (event.isLine()) {
      const bool mayMixOperands = lead.isChanged && isComparison(lead.source);
      std::erase_if(lead.values, [&](const Lead::Value& value) {
        return value.name.empty() && (value.a.empty() || value.b.empty() || mayMixOperands);
      });
    }
    return lead;
  }

  void add(const Difference& difference, bool isGuess = false) {
    Lead lead = leadOf(difference);
    lead.isGuess = isGuess;
    add(std::move(lead));
  }

  void add(const ChangedLine& line) {
    Lead lead = line.surprise != nullptr ? leadOf(*line.surprise) : leadAt(line.side, line.frame);
    if (line.surprise == nullptr) {
      const bool isGone = diff_.runs.at(line.side).places[line.frame].change == LineChange::Removed;
      lead.kind = Lead::Kind::Changed;
      lead.why = isGone ? whyRemoved : "it runs before the builds part";
    }
    const bool isGuess = !isLikely(line);
    const double doubt = line.wroteAsBefore ? doubtOfDifference + 10 * line.doubt : line.doubt;
    if (line.beside) {
      lead.stack.front().line = line.beside->line;
      lead = {Lead::Kind::Changed,
              lead.stack,
              "the lines beside it run before the builds part",
              std::string(sources_.fileAt(line.beside->file).textOf(line.beside->line)),
              {},
              true};
    }
    if (line.definition) {
      const SourcePlace& place = line.definition->place;
      Stack stack = lead.stack;
      stack.insert(stack.begin(),
                   {line.definition->isLocal ? lead.place().function : "", place.file, place.line});
      add({Lead::Kind::Changed,
           std::move(stack),
           line.definition->name + " is used before the builds part",
           std::string(sources_.fileAt(place.file).textOf(place.line)),
           {},
           true,
           isGuess,
           doubt});
      if (line.surprise == nullptr)
        lead.why = "it uses " + line.definition->name + ", which has changed";
    }
    lead.isGuess = isGuess;
    lead.doubt = doubt;
    add(std::move(lead));
  }

  /// A line is listed once. A difference says more than a mere run, and a name more than none.
  void add(Lead lead) {
    const auto same = std::ranges::find_if(leads_, [&](const Lead& other) {
      const StackFrame& a = lead.place();
      const StackFrame& b = other.place();
      return a.line > 0 ? a.line == b.line && a.file == b.file : a == b;
    });
    if (same == leads_.end()) {
      leads_.push_back(std::move(lead));
      return;
    }
    lead.isGuess = same->isGuess = lead.isGuess && same->isGuess;
    lead.doubt = same->doubt = std::min(lead.doubt, same->doubt);
    if ((same->kind == Lead::Kind::Changed && lead.kind != Lead::Kind::Changed) ||
        (namesValue(lead) && !namesValue(*same))) {
      lead.isChanged = lead.isChanged || same->isChanged;
      *same = std::move(lead);
    }
  }

  const TraceDiff& diff_;
  const SourceMatch& sources_;
  const AgreeingTick& agreeing_;
  std::optional<Difference> parting_;
  std::vector<Lead> leads_;
};

}  // namespace

std::vector<Lead> rankLeads(const TraceDiff& diff, const SourceMatch& sources,
                            const AgreeingTick& agreeing) {
  return Ranking(diff, sources, agreeing).leads();
}

std::vector<Lead> changesWithEffect(const TraceDiff& diff, const SourceMatch& sources) {
  const AgreeingTick none;
  return Ranking(diff, sources, none).effects();
}

bool explainsParting(const TraceDiff& diff, const SourceMatch& sources,
                     const AgreeingTick& agreeing) {
  return Ranking(diff, sources, agreeing).hasLikelyChange();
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
