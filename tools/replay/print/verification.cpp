#include "cli/print/verification.h"

#include <fmt/core.h>

#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void writeVerification(JsonWriter& out, const Schema& commandSchema, const Verification& result) {
  const bool diverged = result.verdict == Verdict::Diverged;
  out.member("verdict", nameOf(result.verdict)).member("ticks", result.ticks);
  out.member("hashesChecked", result.hashesChecked);
  out.member("lastAgreeingTick", result.lastAgreeingTick);
  out.member("firstDivergentTick", diverged ? result.failingTick : std::nullopt);
  out.member("failingTick", result.failingTick);
  writeDifferences(out.key("fields"), result.fields);
  out.member("fieldsTick", result.fieldsTick).member("complete", result.complete);
  out.key("commandsAround").beginArray();
  for (const KeptCommand& command : result.commandsAround)
    writeCommand(out, commandSchema, command);
  out.endArray();
  if (result.verdict == Verdict::Ok) return;
  out.member(exitFor(result.verdict) == Exit::Trouble ? "error" : "cause", result.cause);
}

void printFailure(Console& console, const Schema& commandSchema, const Verification& result) {
  constexpr std::size_t mostFields = 20;
  if (result.lastAgreeingTick) {
    console.line(fmt::format("  It last agrees at tick {}.", result.lastAgreeingTick->value));
  }
  if (!result.commandsAround.empty()) console.line("  Commands around it:");
  for (const KeptCommand& command : result.commandsAround) {
    console.line(fmt::format("  {} {}", command.tick == result.failingTick ? '>' : ' ',
                             shortened(formatCommand(commandSchema, command))));
  }
  if (!result.fieldsTick) return;
  console.line(fmt::format("  {} at the keyframe of tick {} (recorded -> now):",
                           counted(result.fields.total, "differing field"),
                           result.fieldsTick->value));
  printFields(console, result.fields, "    ", mostFields);
}

}  // namespace

Exit exitFor(Verdict verdict) {
  switch (verdict) {
    case Verdict::Ok:
      return Exit::Fine;
    case Verdict::Incomplete:
      return Exit::Lossy;
    case Verdict::Corrupt:
    case Verdict::Incompatible:
    case Verdict::Unchecked:
      return Exit::Trouble;
    default:
      return Exit::Failed;
  }
}

void printVerification(Context& context, const std::string& file, const Schema& commandSchema,
                       const Verification& result) {
  Console& console = context.console;
  if (context.json) {
    JsonWriter out;
    writeVerification(out.beginObject().member("file", file), commandSchema, result);
    console.json(out.endObject());
    return;
  }
  if (result.verdict == Verdict::Ok) {
    console.line(fmt::format("{}: ok, {}, {} checked", file, counted(result.ticks, "tick"),
                             counted(result.hashesChecked, "hash")),
                 Tone::Good);
    return;
  }
  std::string_view cause = result.cause;
  if (cause.starts_with(file + ": ")) cause.remove_prefix(file.size() + 2);
  const std::string place =
      result.failingTick ? fmt::format(" at tick {}", result.failingTick->value) : "";
  console.line(fmt::format("{}: {}{}: {}", file, nameOf(result.verdict), place, cause), Tone::Bad);
  if (result.failingTick) printFailure(console, commandSchema, result);
}

}  // namespace replay::cli
