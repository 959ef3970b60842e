#include "cli/print/minimized.h"

#include <fmt/format.h>

#include "cli/print/finding.h"
#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void printCommands(Console& console, RecordReader& replay, std::size_t count) {
  constexpr std::size_t most = 20;
  std::size_t shown = 0;
  KeptCommand command;
  replay.seek(replay.header().firstTick);
  for (const TickRecord* record = nullptr; shown < most && (record = replay.next()) != nullptr;) {
    for (std::size_t position = 0; position < record->commands.size() && shown < most;
         ++position, ++shown) {
      command.assign(*record, position, replay.sources());
      console.line("    " + formatCommand(show(command, replay.header().model.commandSchema)));
    }
  }
  if (count > shown) console.line(fmt::format("    and {} more", count - shown));
}

}  // namespace

void saveMinimized(Context& context, const OutputOptions& output, Minimized& result,
                   const std::string& reproduce, JsonWriter& out) {
  copy(*result.replay, *output.create(result.replay->header(), result.ticks));
  Console& console = context.console;
  if (context.json) {
    writeFinding(out.member("output", output.path), result.finding);
    out.member("commands", result.commands).member("ticks", result.ticks);
    out.member("commandsBefore", result.commandsBefore).member("ticksBefore", result.ticksBefore);
    out.member("trials", result.trials).member("minimal", result.minimal);
    if (!reproduce.empty()) out.member("reproduce", reproduce);
    console.json(out.endObject());
  } else {
    console.line(fmt::format("{}: {}", output.path, headlineOf(result.finding)), Tone::Heading);
    printFields(console, result.finding.fields, "    ", mostFieldsShown);
    console.line(fmt::format("  {} in {}, down from {} in {}, after {}{}",
                             counted(result.commands, "command"), counted(result.ticks, "tick"),
                             result.commandsBefore, result.ticksBefore,
                             counted(result.trials, "trial"), result.commands > 0 ? ":" : "."));
    printCommands(console, *result.replay, result.commands);
    if (!reproduce.empty()) console.line("  Reproduce: " + reproduce);
  }
  if (!result.minimal) {
    console.note(output.path +
                 ": the search was cut short; run `replay minimize` on this to go on");
  }
  console.flush();
}

}  // namespace replay::cli
