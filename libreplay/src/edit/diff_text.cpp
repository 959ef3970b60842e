#include "edit/diff_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"

namespace replay {
namespace {

std::string rangeOfTicks(const ReplayExtent& extent) {
  if (extent.ticks == 0) return "no ticks";
  return fmt::format("ticks {} to {}", extent.firstTick.value, extent.end().value - 1);
}

std::string describeAgreement(const StateAgreement& agreement) {
  constexpr std::size_t mostChannels = 6;
  std::vector<std::string> parts;
  const std::optional<Tick> whole = std::max(agreement.inDefault, agreement.inViews);
  if (whole) parts.push_back(fmt::format("states agree up to tick {}", whole->value));
  for (const auto& [channel, tick] : agreement.inChannels) {
    if (tick != whole && parts.size() < mostChannels)
      parts.push_back(fmt::format("the channel {} agrees up to tick {}", channel, tick.value));
  }
  return parts.empty() ? "no state is known to agree" : fmt::format("{}", fmt::join(parts, "; "));
}

std::string whereItParts(const Parting& parting) {
  if (parting.cause == SplitCause::Setup || !parting.tick) return "in its set-up";
  return atTickOrBefore(*parting.tick, parting);
}

/// A file also fits two groups if it has no state to compare where they differ.
std::string whyUndecided(const MatchDiff& match, const PeerFile& file) {
  const auto later = std::ranges::find_if(match.partings, [&](const Parting& parting) {
    return parting.cause != SplitCause::Setup && parting.tick >= file.end();
  });
  if (later == match.partings.end()) return "agrees with another group too";
  return fmt::format("ends before {} and {} part", groupLabel(later->groups[0]),
                     groupLabel(later->groups[1]));
}

std::string whichAreReproduced(const PairDiff& diff, std::string_view a, std::string_view b) {
  if (diff.reproduced == std::array{Reproduced::No, Reproduced::No})
    return fmt::format("reproduces neither {} nor {}", a, b);
  if (diff.reproduced == std::array{Reproduced::Yes, Reproduced::Yes})
    return fmt::format("reproduces both {} and {}, each from its own inputs", a, b);
  std::vector<std::string> parts;
  for (const auto& [answer, verb, tail] :
       {std::tuple(Reproduced::Yes, "reproduces", ""),
        {Reproduced::OnlyAsPlayed, "reproduces", " only when its rollbacks are played too"},
        {Reproduced::No, "does not reproduce", ""}}) {
    if (diff.reproduced[0] == answer) parts.push_back(fmt::format("{} {}{}", verb, a, tail));
    if (diff.reproduced[1] == answer) parts.push_back(fmt::format("{} {}{}", verb, b, tail));
  }
  return fmt::format("{}", fmt::join(parts, ", and "));
}

}  // namespace

std::string atTickOrBefore(Tick tick, const PairDiff& diff) {
  return fmt::format("at tick {}{}", tick.value, diff.mayBeEarlier ? " or before" : "");
}

std::string groupLabel(std::size_t group) {
  std::string label(1, static_cast<char>('A' + group % 26));
  if (group >= 26) label.insert(0, 1, static_cast<char>('A' + group / 26 - 1));
  return label;
}

std::string uncheckedHeadline(Tick from) {
  return fmt::format("No difference was found, but not every state was compared from tick {} on",
                     from.value);
}

std::string matchHeadline(const MatchDiff& match) {
  const std::size_t count = match.files.size();
  if (match.equal()) {
    return fmt::format("All {} files agree{} where they overlap", count,
                       match.hasStates ? "" : " in their commands");
  }
  std::optional<Tick> unchecked;
  for (const PeerFile& file : match.files) {
    if (file.uncheckedFrom)
      unchecked = std::min(file.uncheckedFrom, unchecked ? unchecked : file.uncheckedFrom);
  }
  if (unchecked) return uncheckedHeadline(*unchecked);
  if (match.partings.empty()) {
    return match.groups.size() == count
               ? fmt::format("Nothing was compared: no two of the {} files share a tick", count)
               : fmt::format("No difference was found, but not all {} files could be compared",
                             count);
  }
  const Parting& first = match.partings.front();
  if (match.isTied || match.groups.size() > 2) {
    return fmt::format("The {} files fall into {} groups; {} parts from {} {}", count,
                       match.groups.size(), groupLabel(first.groups[1]),
                       groupLabel(first.groups[0]), whereItParts(first));
  }
  const std::vector<std::size_t>& odd = match.groups[1];
  return fmt::format(
      "{} of {} files agree; {} parts from them {}", match.groups[0].size(), count,
      odd.size() == 1 ? match.files[odd[0]].name : fmt::format("a group of {}", odd.size()),
      whereItParts(first));
}

std::string describePeerFile(const MatchDiff& match, const PeerFile& file) {
  std::string text = rangeOfTicks(file);
  if (file.ticksCompared > 0 && file.ticksCompared < file.ticks)
    text += fmt::format(", of which {} compared", file.ticksCompared);
  if (file.ticksCompared > 0 && match.hasStates) text += "; " + describeAgreement(file.agreement);
  if (!file.uncheckedChannels.empty())
    text += fmt::format("; channels not compared: {}", fmt::join(file.uncheckedChannels, ", "));
  if (file.predictedTicks > 0)
    text += fmt::format("; {} left out", counted(file.predictedTicks, "predicted tick"));
  if (file.isUndecided) text += fmt::format("; {}, so it has no vote", whyUndecided(match, file));
  if (!file.isComplete) text += "; cut off";
  if (file.damage) text += "; damaged after that";
  return text;
}

std::string describeParting(const MatchDiff& match, std::size_t group) {
  if (group == 0) return {};
  const auto found =
      std::ranges::find(match.partings, group, [](const Parting& each) { return each.groups[1]; });
  if (found == match.partings.end()) {
    return fmt::format("{} shares no tick with A, so the two were not compared", groupLabel(group));
  }
  return fmt::format("{} parts from {} {}", groupLabel(group), groupLabel(found->groups[0]),
                     whereItParts(*found));
}

std::string describeCause(const Parting& parting) {
  if (parting.cause == SplitCause::Setup)
    return "Its set-up differed: another game, content, seed, config or start.";
  if (parting.cause == SplitCause::Inputs) return "Its inputs differed.";
  if (parting.mayBeEarlier) return std::string(causeMayBeEarlier);
  return "Its simulation differed: the same inputs gave another result.";
}

std::vector<std::string> matchCaveats(const MatchDiff& match) {
  std::vector<std::string> lines;
  if (match.isTied) lines.emplace_back("No group has a majority, so the order says nothing.");
  if (match.hasStates && !match.areStatesLinked) {
    lines.emplace_back(
        "Some files of a group share no hash or state with the rest, and agree only in their "
        "inputs.");
  }
  if (!match.hasStates)
    lines.emplace_back("The files hold no hashes or states, so only their inputs were compared.");
  return lines;
}

std::string describeReproduced(const PairDiff& diff, std::string_view a, std::string_view b) {
  const std::string answer = whichAreReproduced(diff, a, b);
  if (answer.empty() || !diff.firstStateTick) return {};
  return fmt::format("Up to tick {}, the game {}.", diff.firstStateTick->value, answer);
}

std::string_view laterFieldsLabel(const PairDiff& diff) {
  if (diff.fieldsTick == diff.firstStateTick) return "";
  if (diff.fieldsFrom == FieldSource::History) return "the next with history on both sides";
  return diff.fieldsFrom == FieldSource::Model ? "the next keyframe" : "the next shared keyframe";
}

std::vector<std::string> describeExtents(const PairDiff& diff, std::string_view a,
                                         std::string_view b) {
  std::vector<std::string> lines;
  const auto& [left, right] = diff.extents;
  for (const auto& [name, count] : {std::pair(a, left.predictedTicks), {b, right.predictedTicks}}) {
    if (count == 0) continue;
    lines.push_back(
        fmt::format("Left out: {} at the end of {}.", counted(count, "predicted tick"), name));
  }
  const std::string ranges =
      fmt::format("{} has {}, and {} has {}.", a, rangeOfTicks(left), b, rangeOfTicks(right));
  if (diff.ticksCompared == 0 && (!diff.equal() || !lines.empty())) {
    lines.push_back("No tick was compared: " + ranges);
  } else if (diff.agreeWhereBothRun() &&
             (left.firstTick != right.firstTick || left.ticks != right.ticks)) {
    lines.push_back(fmt::format("Nothing differs in the {} that both have: {}",
                                counted(diff.ticksCompared, "tick"), ranges));
  }
  return lines;
}

}  // namespace replay
