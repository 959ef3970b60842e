#include <fmt/format.h>

#include "cli/options/rewrite.h"
#include "cli/print/blessing.h"
#include "cli/subcommand.h"
#include "core/text.h"

namespace replay::cli {
namespace {

void printJson(Console& console, const std::string& path, const Migration& result) {
  JsonWriter out;
  out.beginObject().member("file", path).member("converted", result.converted);
  out.member("commands", result.commands).member("droppedCommands", result.droppedCommands);
  out.key("losses").beginObject();
  for (const auto& [what, count] : result.losses) out.member(what, count);
  writeBlessing(out.endObject(), result.blessing);
  console.json(out.endObject());
}

void printText(Console& console, const std::string& path, const Migration& result) {
  const Blessing& blessing = result.blessing;
  const std::string outcome =
      !result.converted && !blessing.changes.any()
          ? "it needs nothing"
          : fmt::format("{}, {} of {} kept", blessing.written ? "migrated" : "would be migrated",
                        result.commands - result.droppedCommands,
                        counted(result.commands, "command"));
  printBlessing(console, path, outcome, blessing);
  for (const auto& [what, count] : result.losses) {
    console.line(fmt::format("  Lost {}: {}", counted(count, "time"), what));
  }
}

class Migrate final : public Action {
 public:
  void declare(Arguments& arguments) override {
    rewrite_.declare(arguments);
    arguments.add("--map", "FILE",
                  R"(Renames and drops: {"commands": {"move.unit": "worker", "chat": null}})",
                  [this](const std::string& path) { readMapping(path); });
    arguments.flag("--allow-loss", rewrite_.check.job.migrate.allowLoss,
                   "Drop what the new schema has no place for");
    arguments.flag("--bless", blesses_,
                   "Renew the hashes even if the result does not reproduce them");
  }

  Exit run(Context& context) override {
    rewrite_.check.job.bless.acceptDivergence = blesses_;
    return rewrite_.run(
        context, Task::Migrate, [&](const std::string& path, const Migration& result) {
          (context.json ? printJson : printText)(context.console, path, result);
          for (const std::string& entry : result.unmatched) {
            context.console.note(
                fmt::format("{}: the mapping's \"{}\" matches nothing", path, entry));
          }
          return worse(statusOf(context, path, result.blessing),
                       result.losses.empty() ? Exit::Fine : Exit::Lossy);
        });
  }

 private:
  void readMapping(const std::string& path) {
    const std::string text = readWhole(path);
    try {
      rewrite_.check.job.migrate.mapping = Mapping::parse(text);
    } catch (const Error& error) {
      throw error.in(path);
    }
  }

  RewriteOptions rewrite_;
  bool blesses_ = false;
};

}  // namespace

Subcommand migrateCommand() {
  return {.name = "migrate",
          .summary = "Carry replays over a change of the game's command schema",
          .examples = {"migrate replays/ --dry-run", "migrate replays/ --map renames.json",
                       "migrate old.rply -o new.rply --allow-loss"},
          .create = createAction<Migrate>};
}

}  // namespace replay::cli
