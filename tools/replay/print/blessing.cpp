#include "cli/print/blessing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/print/words.h"
#include "core/text.h"
#include "jobs/report.h"

namespace replay::cli {
namespace {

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
  const std::string from = changes.hadHashes && changes.firstTick
                               ? fmt::format(", from tick {} on", changes.firstTick->value)
                               : "";
  return fmt::format("{}{}", fmt::join(parts, ", "), from);
}

}  // namespace

void writeBlessing(JsonWriter& out, const Blessing& blessing) {
  const Changes& changes = blessing.changes;
  out.member("changed", changes.any()).member("written", blessing.written);
  out.member("ticks", changes.ticks).member("firstChangedTick", changes.firstTick);
  out.member("firstDivergentTick", changes.firstDivergentTick);
  writeTexts(out, "uncheckedChannels", blessing.refusal.uncheckedChannels);
  out.member("hashesChanged", changes.hashes).member("keyframesChanged", changes.keyframes);
  out.member("markersChanged", changes.markers).member("historyChanged", changes.history);
  out.member("nowRejected", changes.nowRejected).member("nowAccepted", changes.nowAccepted);
  writeDifferences(out.key("fields"), changes.fields);
  out.member("fieldsTick", changes.fieldsTick).key("refused");
  if (blessing.refusal.isOk()) {
    out.null();
    return;
  }
  writeResult(out.beginObject(), blessing.refusal);
  out.endObject();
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
  if (!changes.fieldsTick || changes.fields.empty()) return;
  console.line(fmt::format("  {} at the keyframe of tick {} (recorded -> now):",
                           counted(changes.fields.total, "differing field"),
                           changes.fieldsTick->value));
  printFields(console, changes.fields, "    ", mostFieldsShown / 4);
}

Exit statusOf(Context& context, const std::string& file, const Blessing& blessing) {
  const Exit status = worse(exitFor(blessing.refusal.verdict),
                            context.noteIfIncomplete(file, blessing.refusal.complete));
  if (blessing.droppedBlocks == 0) return status;
  context.console.note(fmt::format("{}: it loses {}, which only a newer version can copy", file,
                                   counted(blessing.droppedBlocks, "block")));
  return worse(status, Exit::Lossy);
}

}  // namespace replay::cli
