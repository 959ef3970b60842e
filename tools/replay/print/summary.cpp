#include "cli/print/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/print/leads.h"
#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void printPlayers(Console& console, std::span<const w3g::Player> players) {
  if (players.empty()) return;
  console.line("");
  console.line("Players   colour      race                 APM  name", Tone::Heading);
  for (const w3g::Player& player : players) {
    if (player.isObserver) {
      console.line(fmt::format("  {:<44}  {}", "observer", player.name));
      continue;
    }
    const bool wasDrawn = player.race == "random" && !player.playedRace.empty();
    const std::string race = wasDrawn              ? "random: " + player.playedRace
                             : player.race.empty() ? player.playedRace
                                                   : player.race;
    // The game counts its teams from 1.
    const std::string team = player.team ? fmt::format("team {}", *player.team + 1) : "";
    console.line(fmt::format("  {:<8}{:<12}{:<19}{:>5}  {}", team, player.colour, race,
                             player.isComputer ? "" : std::to_string(player.actionsPerMinute()),
                             player.name));
  }
}

std::string formatLength(const InspectResult& summary) {
  std::string text = counted(summary.ticks, "tick");
  if (summary.ticks > 0) {
    const std::int64_t first = summary.header.firstTick.value;
    text += fmt::format(" ({} to {})", first, first + summary.ticks - 1);
  }
  return summary.duration ? text + ", " + formatGameTime(*summary.duration) : text;
}

/// Sorted by count, the highest first.
auto ranked(const auto& counts) {
  std::vector<std::pair<std::string, std::int64_t>> ranking(counts.begin(), counts.end());
  std::ranges::stable_sort(ranking, std::greater(), [](const auto& pair) { return pair.second; });
  return ranking;
}

class SummaryPrinter {
 public:
  SummaryPrinter(Console& console, const InspectResult& summary)
      : console_(console), summary_(summary) {}

  void printHeader(const Header& header) {
    const ModelInfo& model = header.model;
    fact("model", model.version.empty() ? model.name : model.name + ", version " + model.version);
    if (!model.content.empty()) fact("content", model.content);
    fact("start", header.startUnknown ? "unknown, so it cannot be re-simulated"
                  : header.startState ? fmt::format("a stored state (seed {})", header.seed)
                                      : fmt::format("seed {}", header.seed));
    if (!header.config.empty()) fact("config", shortened(header.config));
    const double rate = static_cast<double>(model.tickRate.ticks) / model.tickRate.seconds;
    fact("length",
         formatLength(summary_) + (rate > 0 ? fmt::format(" at {:.5g} ticks a second", rate) : ""));
  }

  void printTotals() {
    fact("commands", fmt::format("{}{}", summary_.commands, rejectedTail(summary_.rejected)));
    std::vector<std::string> hashes;
    for (const auto& [channel, count] : summary_.hashes) {
      hashes.push_back(fmt::format("{}{}{}", count, channel.empty() ? "" : " in ", channel));
    }
    fact("hashes", hashes.empty() ? "none" : fmt::format("{}", fmt::join(hashes, ", ")));
    fact("keyframes", std::to_string(summary_.records.of(kind::Keyframes())));
    if (!summary_.history.empty()) printHistory();
    printRollbacks();
    if (summary_.attachments > 0) fact("attachments", std::to_string(summary_.attachments));
    summary_.forEachOtherKind(
        [&](std::string_view name, std::int64_t count) { fact(name, std::to_string(count)); });
  }

  void printEnd() {
    if (summary_.survivedCrash) printCrash("survived", "", *summary_.survivedCrash);
    if (summary_.crash) return printCrash("end", "crashed: ", *summary_.crash);
    if (!summary_.complete) fact("end", "cut off, cause unknown");
  }

  void printRollbacks() {
    const RollbackCounts& counts = summary_.rollbacks;
    if (counts.loads > 0 || counts.ticksLackingSteps > 0) {
      std::string text =
          fmt::format("{}, with {}; the deepest goes back {}", counts.loads,
                      counted(counts.plays, "discarded play"), counted(counts.deepest, "tick"));
      if (counts.ticksLackingSteps > 0)
        text += "; more were left out at " + counted(counts.ticksLackingSteps, "tick");
      fact("rollbacks", text);
    }
    if (const std::optional<Tick> first = summary_.firstPredicted)
      fact("predicted", fmt::format("from tick {} on, which was never confirmed", first->value));
  }

  void printHistory() {
    const auto& spans = summary_.history.all();
    std::string text = counted(summary_.records.of(kind::History()), "tick");
    if (spans.size() > 1) text += fmt::format(" in {} stretches", spans.size());
    if (spans.front().from > summary_.header.firstTick)
      text += fmt::format(", from tick {}", spans.front().from.value);
    if (const auto stop = spans.back().stop)
      text += fmt::format("; it stops at tick {}", stop->value);
    fact("history", text);
  }

  void printFacts(std::string_view title, const std::map<std::string, std::string>& facts,
                  bool shortens) {
    if (!facts.empty()) heading(title);
    for (const auto& [name, value] : facts) fact(name, shortens ? shortened(value) : value);
  }

  void printCommands() {
    if (!summary_.sources.empty()) heading("Sources              commands  a minute");
    for (const Summary::Source& source : summary_.sources) {
      row(source.name, source.commands, rejectedTail(source.rejected));
    }
    if (!summary_.kinds.empty()) heading("Kinds                commands  a minute");
    for (const auto& [kind, count] : ranked(summary_.kinds)) row(kind, count, "");
    if (!summary_.busiest.empty()) {
      heading(summary_.duration ? "Busiest ten seconds" : "Busiest hundred ticks");
    }
    for (const Summary::Moment& moment : summary_.busiest) {
      console_.line(fmt::format("  {:>8}  ticks {} to {}: {}",
                                summary_.duration ? formatTickTime(moment.time, moment.end) : "",
                                moment.from.value, moment.to.value,
                                counted(moment.commands, "command")));
    }
  }

  void printMarkers() {
    const std::size_t shown = std::min<std::size_t>(summary_.markers.size(), 20);
    if (shown > 0) heading("Markers");
    for (const auto& [tick, time, end, marker] : std::span(summary_.markers).first(shown)) {
      console_.line(fmt::format("  {:>8}  tick {}: {}",
                                summary_.duration ? formatTickTime(time, end) : "", tick.value,
                                marker.name));
    }
    if (std::cmp_greater(summary_.records.of(kind::Markers()), shown)) {
      console_.line(fmt::format("  and {} more; see `replay inspect`, with --from or --json",
                                summary_.records.of(kind::Markers()) - shown));
    }
  }

  void printBytes(const std::string& formatVersion) {
    const auto parts = ranked(summary_.bytesByContent);
    std::int64_t total = 0;
    for (const auto& part : parts) total += part.second;
    heading(fmt::format("Bytes: {} in format {}", formatSize(total), formatVersion));
    for (const auto& [content, bytes] : parts) {
      console_.line(fmt::format("  {:<17} {:>9} {:>8.1f}%", content, formatSize(bytes),
                                100.0 * static_cast<double>(bytes) / static_cast<double>(total)));
    }
  }

 private:
  static std::string rejectedTail(std::int64_t count) {
    return count > 0 ? fmt::format("  ({} rejected)", count) : "";
  }
  void fact(std::string_view name, std::string_view value) {
    console_.line(fmt::format("  {:<12} {}", name, value));
  }
  void printCrash(std::string_view name, std::string_view start, const Crash& crash) {
    fact(name, fmt::format("{}{}{}", start, describe(crash),
                           crash.tick ? fmt::format(" (tick {})", crash.tick->value) : ""));
    for (const std::string& line : formatStack(crash.stack, std::string(17, ' ')))
      console_.line(line);
  }
  void heading(std::string_view text) {
    console_.line("");
    console_.line(text, Tone::Heading);
  }
  void row(std::string_view name, std::int64_t count, std::string_view tail) {
    const double minutes = secondsOf(summary_.selectedDuration) / 60;
    const std::string rate =
        minutes > 0 ? fmt::format("{:.1f}", static_cast<double>(count) / minutes) : "-";
    console_.line(fmt::format("  {:<17} {:>9} {:>9}{}", name, count, rate, tail));
  }

  Console& console_;
  const InspectResult& summary_;
};

}  // namespace

void printSummary(Context& context, const std::string& file, const InspectResult& summary) {
  if (context.json) return context.console.json(file, summary);
  context.console.line(summary.complete ? file : file + " (incomplete)", Tone::Heading);
  SummaryPrinter printer(context.console, summary);
  printer.printHeader(summary.header);
  printer.printEnd();
  printer.printTotals();
  printer.printFacts("Metadata", summary.header.metadata, true);
  printer.printFacts("Details", summary.details, false);
  printPlayers(context.console, summary.players);
  printer.printCommands();
  printer.printMarkers();
  if (summary.formatVersion) printer.printBytes(*summary.formatVersion);
}

void printWritten(Context& context, const std::string& file, const InspectResult& written) {
  if (context.json) return printSummary(context, file, written);
  context.console.line(
      fmt::format("{}: {}, {}", file, formatLength(written), counted(written.commands, "command")));
}

}  // namespace replay::cli
