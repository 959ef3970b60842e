#include "cli/print/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "cli/print/words.h"
#include "core/text.h"
#include "edit/diff_text.h"

namespace replay::cli {
namespace {

void printShift(Console& console, const CommandDifference& shift, const ShownCommand& first) {
  const std::string how = fmt::format("{} {}", counted(std::abs(shift.shift), "tick"),
                                      shift.shift > 0 ? "later" : "earlier");
  if (shift.shiftedCommands == 1) {
    console.line(fmt::format("  > {}: shifted, it comes {}", formatCommand(first), how),
                 Tone::Warning);
    return;
  }
  console.line(
      fmt::format("  > ticks {} to {}: shifted, the same {} commands of {} come {}",
                  first.tick.value, shift.lastShiftedTick.value, shift.shiftedCommands,
                  shortened(fmt::format("{}", fmt::join(shift.shiftedSources, ", "))), how),
      Tone::Warning);
}

void printCommands(Console& console, const CommandDifferences& commands, std::size_t limit) {
  const std::size_t shown = std::min(limit, commands.listed.size());
  for (const CommandDifference& each : std::span(commands.listed).first(shown)) {
    if (each.a && each.shift != 0) {
      printShift(console, each, *each.a);
    } else if (each.a && each.b) {
      console.line(fmt::format("  ~ tick {}  {}", each.a->tick.value, each.a->source),
                   Tone::Warning);
      printFields(console, each.fields, "      ", limit);
    } else if (each.a) {
      console.line("  - " + formatCommand(*each.a), Tone::Bad);
    } else if (each.b) {
      console.line("  + " + formatCommand(*each.b), Tone::Good);
    }
  }
  if (commands.total > shown) console.line(fmt::format("  and {} more", commands.total - shown));
}

void printStates(Console& console, const PairDiff& diff, bool modelWouldHelp, std::size_t limit) {
  if (!diff.firstStateTick) {
    console.line(diff.hashesCompared > 0
                     ? fmt::format("States agree at all {} shared hashes", diff.hashesCompared)
                     : "States: there are no shared hashes to compare",
                 Tone::Heading);
    return;
  }
  console.line(fmt::format("States first differ {}{}", atTickOrBefore(*diff.firstStateTick, diff),
                           diff.lastAgreeingTick ? fmt::format(" (they last agree at {})",
                                                               diff.lastAgreeingTick->value)
                                                 : ""),
               Tone::Heading);
  if (!diff.channels.empty()) {
    console.line(
        shortened(fmt::format("  Hash channels that differ: {}", fmt::join(diff.channels, ", "))));
  }
  if (diff.fieldsTick && diff.fields.empty()) {
    console.line(
        fmt::format("  No field differs at tick {}. The hash may cover what the view does not "
                    "show, or the order of its keys.",
                    diff.fieldsTick->value));
    return;
  }
  if (!diff.fieldsTick) {
    console.line(modelWouldHelp
                     ? "  No keyframe that both have follows; a --model would show the fields."
                     : "  No keyframe that both have follows, so the fields are not known.");
    return;
  }
  const std::string_view label = laterFieldsLabel(diff);
  console.line(fmt::format("  {} at tick {}{}{}:", counted(diff.fields.total, "field"),
                           diff.fieldsTick->value, label.empty() ? "" : ", ", label));
  printFields(console, diff.fields, "    ", limit);
}

std::string_view explain(const PairDiff& diff) {
  if (diff.mayBeEarlier) return causeMayBeEarlier;
  constexpr std::array explanations = {
      "",
      "Cause: the games were set up differently: another model, content, seed, config or start.",
      "Cause: other inputs.",
      "Cause: the same inputs gave another result, so the game changed or is not deterministic."};
  return explanations[static_cast<std::size_t>(diff.cause)];
}

void printReproduced(Console& console, const PairDiff& diff, std::string_view a,
                     std::string_view b) {
  const std::string answer = describeReproduced(diff, a, b);
  if (!answer.empty()) console.line(answer, Tone::Heading);
}

void printParting(Console& console, const Parting& parting, std::size_t limit) {
  const std::string a = groupLabel(parting.groups[0]);
  const std::string b = groupLabel(parting.groups[1]);
  console.line(describeCause(parting));
  if (!parting.header.empty()) console.line("Header", Tone::Heading);
  printFields(console, parting.header, "  ", limit);
  if (const auto tick = parting.firstCommandTick)
    console.line(fmt::format("Commands first differ at tick {}", tick->value), Tone::Heading);
  printCommands(console, parting.commands, limit);
  if (!parting.notes.empty()) console.line("Other records", Tone::Heading);
  printFields(console, parting.notes, "  ", limit);
  if (parting.firstStateTick) printStates(console, parting, false, limit);
  printReproduced(console, parting, a, b);
}

}  // namespace

void printMatch(Console& console, const MatchDiff& match, std::size_t limit) {
  console.line(matchHeadline(match), match.equal() ? Tone::Good : Tone::Bad);
  for (const std::string& caveat : matchCaveats(match)) console.line(caveat, Tone::Warning);
  for (std::size_t group = 0; group < match.groups.size(); ++group) {
    if (match.groups.size() > 1) {
      console.line(fmt::format("Group {}: {}", groupLabel(group),
                               counted(match.groups[group].size(), "file")),
                   Tone::Heading);
    }
    for (const std::size_t position : match.groups[group]) {
      const PeerFile& file = match.files[position];
      console.line(fmt::format("  {}: {}", file.name, describePeerFile(match, file)));
    }
  }
  auto parting = match.partings.begin();
  for (std::size_t group = 1; group < match.groups.size(); ++group) {
    console.line("");
    console.line(describeParting(match, group), Tone::Bad);
    if (parting != match.partings.end() && parting->groups[1] == group)
      printParting(console, *parting++, limit);
  }
}

void printDiff(Console& console, const std::string& fileA, const std::string& fileB,
               const DiffResult& diff, std::size_t limit) {
  if (!diff.uncheckedChannels.empty()) {
    console.note(shortened(fmt::format("not compared: hash channels that only one replay has: {}",
                                       fmt::join(diff.uncheckedChannels, ", "))));
  }
  const auto printExtents = [&] {
    for (const std::string& line : describeExtents(diff, fileA, fileB))
      console.line(line, Tone::Heading);
  };
  if (diff.equal()) {
    if (diff.agree()) console.line(fmt::format("{} and {} are equal", fileA, fileB), Tone::Good);
    if (diff.uncheckedFrom) console.line(uncheckedHeadline(*diff.uncheckedFrom), Tone::Warning);
    return printExtents();
  }
  console.line("--- " + fileA, Tone::Bad);
  console.line("+++ " + fileB, Tone::Good);
  if (!diff.header.empty()) console.line("Header", Tone::Heading);
  printFields(console, diff.header, "  ", limit);
  if (diff.ticksCompared == 0) return printExtents();
  console.line(diff.firstCommandTick ? fmt::format("Commands first differ at tick {} ({})",
                                                   diff.firstCommandTick->value,
                                                   counted(diff.commands.total, "difference"))
                                     : "Commands agree on every tick that both have",
               Tone::Heading);
  printCommands(console, diff.commands, limit);
  if (!diff.notes.empty()) console.line("Other records", Tone::Heading);
  printFields(console, diff.notes, "  ", limit);
  printStates(console, diff, diff.modelWouldHelp, limit);
  if (diff.cause != SplitCause::None) console.line(explain(diff), Tone::Heading);
  printReproduced(console, diff, fileA, fileB);
  printExtents();
}

}  // namespace replay::cli
