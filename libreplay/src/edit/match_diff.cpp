#include "edit/match_diff.h"

#include <fmt/format.h>

#include <algorithm>

#include "edit/peer_pairs.h"
#include "edit/record_diff.h"

namespace replay {
namespace {

using PeerGroup = std::vector<std::size_t>;
using FilePair = std::array<std::size_t, 2>;

/// For sorting: no tick at all comes last.
std::int64_t orLast(std::optional<Tick> tick) { return tick ? tick->value : INT64_MAX; }

void swapSides(FieldDifferences& fields) {
  for (FieldDifference& field : fields.listed) {
    std::swap(field.a, field.b);
    if (!field.nullSide.empty()) field.nullSide = field.nullSide == "a" ? "b" : "a";
  }
}

/// A hash that misses the difference goes on agreeing after it, which says nothing of the states.
StateAgreement agreementBeforeParting(const StateComparer& states) {
  StateAgreement agreement = states.agreement();
  if (const std::optional<Tick> parted = states.firstDifferentTick()) {
    for (std::optional<Tick>* whole : {&agreement.inDefault, &agreement.inViews}) {
      if (*whole >= parted) *whole = states.lastAgreeingTick();
    }
    std::erase_if(agreement.inChannels, [&](const auto& each) { return each.second >= *parted; });
  }
  return agreement;
}

class MatchSummary {
 public:
  explicit MatchSummary(std::span<RecordReader* const> readers)
      : readers_(readers), pairs_(comparePeerPairs(readers)) {}

  MatchDiff make() {
    const PeerGrouping grouping = groupPeers(
        pairs_.extents, [&](std::size_t a, std::size_t b) { return pairs_.of(a, b).relation(); });
    MatchDiff match{.files = std::vector<PeerFile>(readers_.size()), .groups = grouping.groups};
    std::vector<PeerGroup>& groups = match.groups;
    std::stable_sort(groups.begin() + 1, groups.end(), [&](const auto& a, const auto& b) {
      return a.size() != b.size() ? a.size() > b.size()
                                  : partingTickOf(groups[0], a) < partingTickOf(groups[0], b);
    });
    for (const PeerGroup& group : groups) {
      match.areStatesLinked = match.areStatesLinked && areStatesLinked(group);
      for (const std::size_t file : group) {
        match.files[file] = describe(file, group);
        match.files[file].isUndecided = grouping.isUndecided[file];
        match.hasStates = match.hasStates || pairs_.evidence[file].latest();
      }
    }
    const auto votesOf = [&](std::size_t group) {
      return std::ranges::count_if(groups[group],
                                   [&](std::size_t file) { return !grouping.isUndecided[file]; });
    };
    for (std::size_t odd = 1; odd < groups.size(); ++odd) {
      for (std::size_t earlier = 0; earlier < odd; ++earlier) {
        const std::vector<FilePair> rivals = rivalsIn(groups[earlier], groups[odd]);
        if (rivals.empty()) continue;
        match.partings.emplace_back(partingOf(rivals)).groups = {earlier, odd};
        match.isTied = match.isTied || (earlier == 0 && votesOf(odd) >= votesOf(0));
        break;
      }
    }
    return match;
  }

 private:
  [[nodiscard]] const PeerPair& pairOf(FilePair files) const {
    return pairs_.of(files[0], files[1]);
  }

  [[nodiscard]] bool areStatesLinked(PeerGroup group) const {
    auto unreached = group.begin() + 1;
    for (auto reached = group.begin(); reached != unreached; ++reached) {
      unreached = std::partition(unreached, group.end(), [&](std::size_t file) {
        return pairs_.of(*reached, file).states.agreement().latest().has_value();
      });
    }
    return unreached == group.end();
  }

  /// The pairs of a file of each group that differ.
  [[nodiscard]] std::vector<FilePair> rivalsIn(const PeerGroup& left,
                                               const PeerGroup& right) const {
    std::vector<FilePair> rivals;
    for (const std::size_t a : left) {
      for (const std::size_t b : right) {
        if (pairs_.of(a, b).relation() == PeerRelation::Differ) rivals.push_back({a, b});
      }
    }
    return rivals;
  }

  [[nodiscard]] std::int64_t partingTickOf(const PeerGroup& left, const PeerGroup& right) const {
    std::int64_t first = INT64_MAX;
    for (const FilePair files : rivalsIn(left, right))
      first = std::min(first, orLast(pairOf(files).partingTick()));
    return first;
  }

  [[nodiscard]] PeerFile describe(std::size_t position, const PeerGroup& group) const {
    PeerFile file{pairs_.extents[position]};
    file.damage = pairs_.damage[position];
    std::vector<std::pair<Tick, Tick>> others;
    StateAgreement inGroup;
    for (std::size_t other = 0; other < readers_.size(); ++other) {
      if (other == position || !pairs_.of(position, other).sharesTicks) continue;
      const StateComparer& states = pairs_.of(position, other).states;
      if (std::ranges::binary_search(group, other)) inGroup.merge(states.agreement());
      file.agreement.merge(agreementBeforeParting(states));
      const std::optional<Tick> parted = states.firstDifferentTick();
      const ReplayExtent& extent = pairs_.extents[other];
      others.emplace_back(extent.firstTick, parted ? *parted + 1 : extent.end());
    }
    std::ranges::sort(others);
    Tick counted = file.firstTick;
    for (const auto& [first, end] : others) {
      const Tick stop = std::max(counted, std::min(end, file.end()));
      file.ticksCompared += std::max<std::int64_t>(0, stop - std::max(first, counted));
      counted = stop;
    }
    for (const auto& [channel, tick] : pairs_.evidence[position].inChannels) {
      if (group.size() > 1 && !inGroup.inChannels.contains(channel))
        file.uncheckedChannels.push_back(channel);
    }
    return file;
  }

  /// Files hash at different ticks, and only some have history. So each fact is taken from the pair
  /// that knows it best.
  [[nodiscard]] Parting partingOf(const std::vector<FilePair>& rivals) const {
    const auto earliest = [&](const auto& tickOf) {
      return std::ranges::min(rivals, {}, [&](FilePair files) {
        const auto& [a, b] = std::tie(pairs_.extents[files[0]], pairs_.extents[files[1]]);
        return std::tuple(orLast(tickOf(pairOf(files))), orLast(pairOf(files).states.fieldsTick()),
                          headerOf(files[0]).startUnknown, headerOf(files[1]).startUnknown,
                          !b.hasRollbacks, !a.hasRollbacks, a.firstTick, b.firstTick);
      });
    };
    Parting parting;
    const FilePair first = earliest([](const PeerPair& pair) { return pair.partingTick(); });
    parting.tick = pairOf(first).partingTick();
    takeInputs(parting, first);

    parting.files = earliest([](const PeerPair& pair) { return pair.states.firstDifferentTick(); });
    if (!pairOf(parting.files).states.firstDifferentTick()) parting.files = first;
    parting.shownFiles = fullestLike(parting.files, rivals);
    const auto [a, b] = parting.files;
    parting.extents = {pairs_.extents[a], pairs_.extents[b]};
    pairOf(parting.files).states.describeTicks(parting);
    for (const FilePair files : rivals) {
      const StateComparer& states = pairOf(files).states;
      if (states.firstDifferentTick() && states.lastAgreeingTick() < parting.firstStateTick)
        parting.lastAgreeingTick = std::max(parting.lastAgreeingTick, states.lastAgreeingTick());
    }
    const FilePair shown = earliest([](const PeerPair& pair) { return pair.states.fieldsTick(); });
    if (const StateComparer& states = pairOf(shown).states; const auto tick = states.fieldsTick()) {
      comparingAt(*readers_[shown[0]], *readers_[shown[1]], *tick,
                  [&] { states.describeFields(parting, shown[0] > shown[1]); });
    }
    takeCause(parting);
    return parting;
  }

  /// The pair of the fullest files, among those that show the same ticks as `best` does.
  [[nodiscard]] FilePair fullestLike(FilePair best, const std::vector<FilePair>& rivals) const {
    const auto ticksOf = [&](FilePair files) {
      const PeerPair& pair = pairOf(files);
      return std::tuple(pair.partingTick(), pair.states.firstDifferentTick(),
                        pair.states.fieldsTick());
    };
    const auto rankOf = [&](std::size_t file) {
      const ReplayExtent& extent = pairs_.extents[file];
      return std::tuple(headerOf(file).startUnknown, pairs_.damage[file].has_value(),
                        !extent.isComplete, -extent.ticks);
    };
    return std::ranges::min(rivals, {}, [&](FilePair files) {
      return std::tuple(ticksOf(files) != ticksOf(best), rankOf(files[0]), rankOf(files[1]),
                        files != best);
    });
  }

  void takeInputs(Parting& parting, FilePair files) const {
    const PeerPair& pair = pairOf(files);
    parting.firstInputTick = pair.firstInputTick;
    if (pair.commands.total > 0) parting.firstCommandTick = pair.firstInputTick;
    parting.commands = pair.commands;
    parting.notes = pair.notes;
    if (files[0] < files[1]) return;
    swapSides(parting.notes);
    for (CommandDifference& command : parting.commands.listed) {
      std::swap(command.a, command.b);
      swapSides(command.fields);
    }
  }

  void takeCause(Parting& parting) const {
    const Header& a = headerOf(parting.files[0]);
    const Header& b = headerOf(parting.files[1]);
    compareSetups(a, b, parting.header);
    if (!parting.lastAgreeingTick) compareStarts(a, b, parting.header);
    compareBuilds(headerOf(parting.shownFiles[0]), headerOf(parting.shownFiles[1]), parting.header);
    if (pairOf(parting.files).setUpDifferently) {
      parting.cause = SplitCause::Setup;
    } else if (parting.firstInputTick && parting.firstInputTick == parting.tick) {
      parting.cause = SplitCause::Inputs;
    } else {
      parting.cause = SplitCause::Simulation;
      parting.mayBeEarlier = !parting.lastAgreeingTick && eitherStartsLate(a, b);
    }
  }

  [[nodiscard]] const Header& headerOf(std::size_t file) const { return readers_[file]->header(); }

  std::span<RecordReader* const> readers_;
  PeerPairs pairs_;
};

/// A desync after the last state that was compared must not pass for agreement.
void findUncheckedEnds(std::vector<PeerFile>& files) {
  for (PeerFile& file : files) {
    // A real game's format has only channels, and need not end with a checksum.
    if (file.predictedTicks == 0 && !file.agreement.inDefault) continue;
    Tick end = file.firstTick;
    for (const PeerFile& other : files) {
      if (&other != &file) end = std::max(end, std::min(other.end(), file.end()));
    }
    file.uncheckedFrom = file.firstAfter(file.agreement.latest(), end);
  }
}

}  // namespace

bool MatchDiff::equal() const {
  return groups.size() == 1 && (!hasStates || areStatesLinked) &&
         std::ranges::none_of(
             files, [](const PeerFile& file) { return file.damage || file.uncheckedFrom; });
}

void requirePeerCount(std::size_t count) {
  if (count < 2) {
    throw Error(ErrorCode::BadInput,
                "there is nothing to compare; give two replays or more, or a folder of them");
  }
  if (count > mostPeerFiles) {
    throw Error(ErrorCode::BadInput,
                fmt::format("{} replays are more than the limit of {}; give the files of one match",
                            count, mostPeerFiles));
  }
}

MatchDiff diffMatch(std::span<RecordReader* const> readers) {
  requirePeerCount(readers.size());
  MatchDiff match = MatchSummary(readers).make();
  if (match.equal()) findUncheckedEnds(match.files);
  return match;
}

}  // namespace replay
