#include "cli/print/blessing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

std::string formatMove(const MarkerMove& move) {
  const auto tickOf = [](std::optional<Tick> tick) {
    return tick ? fmt::format("tick {}", tick->value) : "never";
  };
  return fmt::format("marker \"{}\": {} -> {}", shortened(move.name), tickOf(move.was),
                     tickOf(move.now));
}

}  // namespace

std::string summaryOf(const Changes& changes) {
  std::vector<std::string> parts;
  const auto add = [&](std::int64_t count, std::string_view noun, std::string_view what) {
    if (count > 0) parts.push_back(fmt::format("{} {}", counted(count, noun), what));
  };
  const std::string_view verb = changes.hadHashes ? "changed" : "added";
  add(changes.hashes, "hash", verb);
  add(changes.keyframes, "keyframe", verb);
  add(changes.channelHashes, "tick", "with other channel hashes");
  add(changes.history, "tick", "with new history");
  add(changes.markers, "marker", verb);
  add(changes.nowRejected, "command", "now rejected");
  add(changes.nowAccepted, "command", "now accepted");
  add(changes.reworded, "rejection", "reworded");
  if (changes.header) parts.emplace_back("a new header");
  if (changes.form)
    parts.emplace_back("stored in another form, with other hashes, keyframes or history");
  const std::string from = changes.hadHashes && changes.firstTick
                               ? fmt::format(", from tick {} on", changes.firstTick->value)
                               : "";
  return fmt::format("{}{}", fmt::join(parts, ", "), from);
}

std::vector<std::string> formatOutcomeChanges(const Changes& changes) {
  constexpr std::size_t mostOfEach = 5;
  std::vector<std::string> lines;
  if (!changes.hadHashes) return lines;
  const std::span moves(changes.markerMoves);
  for (const MarkerMove& move : moves.first(std::min(moves.size(), mostOfEach)))
    lines.push_back(formatMove(move));
  if (moves.size() > mostOfEach) lines.emplace_back("and more markers");
  if (changes.rejectedNow != changes.rejectedBefore) {
    lines.push_back(fmt::format("rejected commands: {} -> {}",
                                formatPercent(changes.rejectedBefore.fraction()),
                                formatPercent(changes.rejectedNow.fraction())));
  }
  // A field outside any list, such as a score, is most likely the game's outcome.
  FieldDifferences outcome = changes.finalState;
  std::stable_partition(
      outcome.listed.begin(), outcome.listed.end(),
      [](const FieldDifference& field) { return field.path.find('[') == std::string::npos; });
  outcome.listed.resize(std::min(outcome.listed.size(), mostOfEach));
  for (const std::string& line : formatFields(outcome, "at the end: ", mostOfEach))
    lines.push_back(line);
  return lines;
}

void printBlessing(Console& console, const std::string& file, const std::string& outcome,
                   const Blessing& blessing) {
  const Changes& changes = blessing.changes;
  const CheckResult& refusal = blessing.refusal;
  if (refusal.isOk()) {
    console.line(
        fmt::format("{}: {}{}{}", file, outcome, changes.any() ? ": " : "", summaryOf(changes)),
        changes.any() ? Tone::Warning : Tone::Good);
  } else {
    console.line(fmt::format("{}: refused: {}", file, formatHeadline(refusal)), Tone::Bad);
    printFields(console, refusal.fields, "    ", mostFieldsShown);
    if (!refusal.fields.empty()) return;
    if (changes.firstDivergentTick.value_or(never) < refusal.failingTick) {
      console.line(fmt::format("  It diverges from the recording before that{}.",
                               atTick(changes.firstDivergentTick)));
    }
  }
  if (!refusal.uncheckedChannels.empty()) {
    console.line(shortened(fmt::format("  Kept as they are: the hash channels {}",
                                       fmt::join(refusal.uncheckedChannels, ", "))));
  }
  if (changes.firstNowRejected) {
    console.line("  The first that is now rejected: " + formatCommand(*changes.firstNowRejected));
  }
  for (const BrokenExpectation& each : blessing.summary.broken)
    console.line("  It fails all the same: " + each.describe(), Tone::Bad);
  for (const std::string& line : formatOutcomeChanges(changes)) console.line("  " + line);
  if (!changes.fieldsTick || changes.fields.empty()) return;
  const bool isFirstTick = changes.fieldsTick <= changes.firstDivergentTick && changes.causeIsExact;
  console.line(fmt::format(
      "  {} at {}tick {} (recorded -> now):", counted(changes.fields.total, "differing field"),
      isFirstTick ? "" : "the keyframe of ", changes.fieldsTick->value));
  printFields(console, changes.fields, "    ", mostFieldsShown / 4);
}

Exit statusOf(Context& context, const std::string& file, const Blessing& blessing) {
  Exit status = worse(exitFor(blessing.refusal.verdict),
                      context.noteIfIncomplete(file, blessing.refusal.complete));
  if (!blessing.summary.broken.empty()) status = worse(status, Exit::Failed);
  if (blessing.droppedBlocks == 0) return status;
  context.console.note(fmt::format("{}: it loses {}, which only a newer version can copy", file,
                                   counted(blessing.droppedBlocks, "block")));
  return worse(status, Exit::Lossy);
}

}  // namespace replay::cli
