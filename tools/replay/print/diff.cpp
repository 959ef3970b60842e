#include "cli/print/diff.h"

#include <fmt/format.h>

#include <array>

#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void writeSide(JsonWriter& out, DiffSide side, const std::optional<KeptCommand>& command) {
  if (command) {
    writeCommand(out, side.header.model.commandSchema, *command);
  } else {
    out.null();
  }
}

void writeDiff(JsonWriter& out, DiffSide a, DiffSide b, const ReplayDiff& diff) {
  constexpr std::array causes = {"none", "setup", "inputs", "simulation"};
  out.beginObject().member("a", a.file).member("b", b.file).member("equal", diff.equal());
  out.member("firstCommandTick", diff.firstCommandTick);
  out.member("firstStateTick", diff.firstStateTick);
  out.member("lastAgreeingTick", diff.lastAgreeingTick);
  out.member("cause", causes[static_cast<std::size_t>(diff.cause)]);
  writeDifferences(out.key("fields"), diff.fields);
  out.member("fieldsTick", diff.fieldsTick).member("hashesCompared", diff.hashesCompared);
  writeDifferences(out.key("header"), diff.header);
  out.member("commandDifferences", diff.commands.total).key("commands").beginArray();
  for (const CommandDifference& each : diff.commands.listed) {
    writeSide(out.beginObject().key("a"), a, each.a);
    writeSide(out.key("b"), b, each.b);
    writeDifferences(out.key("fields"), each.fields);
    out.endObject();
  }
  writeDifferences(out.endArray().key("notes"), diff.notes);
  out.endObject();
}

void printCommands(Console& console, DiffSide a, DiffSide b, const CommandDifferences& commands,
                   std::size_t limit) {
  const std::size_t shown = std::min(limit, commands.listed.size());
  for (const CommandDifference& each : std::span(commands.listed).first(shown)) {
    if (each.a && each.b) {
      console.line(fmt::format("  ~ tick {}  {}", each.a->tick.value, each.a->source),
                   Tone::Warning);
      printFields(console, each.fields, "      ", limit);
    } else if (each.a) {
      console.line("  - " + shortened(formatCommand(a.header.model.commandSchema, *each.a)),
                   Tone::Bad);
    } else if (each.b) {
      console.line("  + " + shortened(formatCommand(b.header.model.commandSchema, *each.b)),
                   Tone::Good);
    }
  }
  if (commands.total > shown) console.line(fmt::format("  and {} more", commands.total - shown));
}

void printStates(Console& console, const ReplayDiff& diff, std::size_t limit) {
  if (!diff.firstStateTick) {
    console.line(diff.hashesCompared > 0
                     ? fmt::format("States agree at all {} shared hashes", diff.hashesCompared)
                     : "States: there are no shared hashes to compare",
                 Tone::Heading);
    return;
  }
  console.line(fmt::format("States first differ at tick {}{}", diff.firstStateTick->value,
                           diff.lastAgreeingTick ? fmt::format(" (they last agree at {})",
                                                               diff.lastAgreeingTick->value)
                                                 : ""),
               Tone::Heading);
  if (!diff.fieldsTick) {
    console.line("  No keyframe that both have follows; a --model would show the fields.");
    return;
  }
  console.line(
      fmt::format("  {} at tick {}{}:", counted(diff.fields.total, "field"), diff.fieldsTick->value,
                  diff.fieldsTick == diff.firstStateTick ? "" : ", the next shared keyframe"));
  printFields(console, diff.fields, "    ", limit);
}

std::string_view explain(SplitCause cause) {
  constexpr std::array explanations = {
      "",
      "Cause: the games were set up differently: another model, content, seed, config or start.",
      "Cause: other inputs.",
      "Cause: the same inputs gave another result, so the game changed or is not deterministic."};
  return explanations[static_cast<std::size_t>(cause)];
}

}  // namespace

void printDiff(Context& context, DiffSide a, DiffSide b, const ReplayDiff& diff,
               std::size_t limit) {
  Console& console = context.console;
  if (context.json) {
    JsonWriter out;
    writeDiff(out, a, b, diff);
    console.json(out);
    return;
  }
  if (diff.equal()) {
    console.line(fmt::format("{} and {} are equal", a.file, b.file), Tone::Good);
    return;
  }
  console.line("--- " + a.file, Tone::Bad);
  console.line("+++ " + b.file, Tone::Good);
  if (!diff.header.empty()) console.line("Header", Tone::Heading);
  printFields(console, diff.header, "  ", limit);
  console.line(diff.firstCommandTick ? fmt::format("Commands first differ at tick {} ({})",
                                                   diff.firstCommandTick->value,
                                                   counted(diff.commands.total, "difference"))
                                     : "Commands agree on every tick that both have",
               Tone::Heading);
  printCommands(console, a, b, diff.commands, limit);
  if (!diff.notes.empty()) console.line("Other records", Tone::Heading);
  printFields(console, diff.notes, "  ", limit);
  printStates(console, diff, limit);
  if (diff.cause != SplitCause::None) console.line(explain(diff.cause), Tone::Heading);
}

}  // namespace replay::cli
