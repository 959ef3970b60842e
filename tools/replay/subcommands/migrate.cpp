#include <fmt/format.h>

#include "cli/options/rewrite.h"
#include "cli/print/blessing.h"
#include "cli/subcommand.h"
#include "core/text.h"

namespace replay::cli {
namespace {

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
    arguments.flag("--allow-loss", options_.allowLoss, "Drop what the new schema has no place for");
    arguments.flag("--bless", blesses_,
                   "Renew the hashes even if the result does not reproduce them");
  }

  Exit run(Context& context) override {
    rewrite_.request.bless.acceptDivergence = blesses_;
    return rewrite_.run(context,
                        rewrite_.check.select(context, rewrite_.paths, Quarantined::Included),
                        [&](const std::string& path, const Migration& result) {
                          context.json ? context.console.json(path, result)
                                       : printText(context.console, path, result);
                          for (const std::string& entry : result.unmatched) {
                            context.console.note(fmt::format(
                                "{}: the mapping's \"{}\" matches nothing", path, entry));
                          }
                          return worse(statusOf(context, path, result.blessing),
                                       result.losses.empty() ? Exit::Fine : Exit::Lossy);
                        });
  }

 private:
  void readMapping(const std::string& path) {
    const std::string text = os::readFileOrStandardInput(path);
    try {
      options_.mapping = Mapping::parse(text);
    } catch (const Error& error) {
      throw error.in(path);
    }
  }

  RewriteOptions rewrite_;
  MigrateOptions& options_ = rewrite_.request.migrate.emplace();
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
