#include "cli/print/minimized.h"

#include <fmt/format.h>

#include "cli/print/crash.h"
#include "cli/print/result.h"
#include "cli/print/words.h"
#include "container/rollbacks.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void printCommands(Console& console, RecordReader& replay, std::size_t count) {
  constexpr std::size_t most = 20;
  std::size_t shown = 0;
  replay.seek(replay.header().firstTick);
  for (const TickRecord* record = nullptr; shown < most && (record = replay.next()) != nullptr;) {
    for (std::size_t position = 0; position < record->commands.size() && shown < most;
         ++position, ++shown) {
      console.line("    " + formatCommand(showCommand(*record, position, replay.sources(),
                                                      replay.header().model.commandSchema)));
    }
  }
  if (count > shown) console.line(fmt::format("    and {} more", count - shown));
}

void printRollbacks(Console& console, RecordReader& replay) {
  constexpr std::size_t most = 20;
  const Schema& schema = replay.header().model.commandSchema;
  std::vector<std::string> lines;
  replay.seek(replay.header().firstTick);
  while (const TickRecord* record = replay.next()) {
    if (!record->rollbacks) continue;
    for (const auto& step : DiscardedPlays::decode(*record->rollbacks, record->tick).steps) {
      if (step.isLoad) {
        lines.push_back(fmt::format("a load, back to before tick {}", step.tick.value));
      } else if (step.commands.empty()) {
        lines.push_back(fmt::format("tick {} with no commands", step.tick.value));
      }
      for (const auto& [source, payload] : step.commands)
        lines.push_back(
            formatCommand({step.tick, std::string(source), schema.toJson(toBuffer(payload))}));
    }
  }
  console.line("  It needs these discarded plays:");
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), most)))
    console.line("    " + line);
  if (lines.size() > most) console.line(fmt::format("    and {} more", lines.size() - most));
}

}  // namespace

void saveMinimized(Context& context, const OutputOptions& output, const Reproduction& reproduction,
                   const std::string& reproduce, const std::function<void(Members&)>& listOrigin) {
  const Minimized& result = reproduction.search;
  RecordReader& replay = *reproduction.replay;
  const Candidate best = result.best.value_or(Candidate());
  const std::size_t commands = result.commands;
  copy(replay, *output.create(replay.header(), best.ticks));
  Console& console = context.console;
  if (context.json) {
    console.json([&](Members& members) {
      listOrigin(members);
      members.add("output", output.path).include(result).addIfSet("reproduce", reproduce);
    });
  } else {
    console.line(fmt::format("{}: {}", output.path, formatHeadline(result.failure)), Tone::Heading);
    for (const std::string& line : formatCrash(result.failure.failure)) console.line(line);
    printFields(console, result.failure.fields, "    ", mostFieldsShown);
    console.line(fmt::format("  {} in {}, down from {} in {}, after {}{}",
                             counted(commands, "command"), counted(best.ticks, "tick"),
                             result.commandsBefore, result.ticksBefore,
                             counted(result.trials, "trial"), commands > 0 ? ":" : "."));
    printCommands(console, replay, commands);
    if (result.hasRollbacks()) printRollbacks(console, replay);
    if (!reproduce.empty()) console.line("  Reproduce: " + reproduce);
  }
  if (!result.minimal) {
    console.note(output.path +
                 ": the search was cut short; run `replay minimize` on this to go on");
  }
  console.flush();
}

}  // namespace replay::cli
