#include "cli/options/rewrite.h"
#include "cli/print/blessing.h"
#include "cli/subcommand.h"

namespace replay::cli {
namespace {

class Bless final : public Action {
 public:
  void declare(Arguments& arguments) override {
    rewrite_.declare(arguments);
    arguments.flag("--history", rewrite_.check.job.bless.addsHistory,
                   "Also store what changes in the state in each tick");
  }

  Exit run(Context& context) override {
    return rewrite_.run(
        context, Task::Bless, [&](const std::string& path, const Migration& migration) {
          const Blessing& result = migration.blessing;
          if (context.json) {
            JsonWriter out;
            out.beginObject().member("file", path);
            if (!rewrite_.output.path.empty()) out.member("output", rewrite_.output.path);
            writeBlessing(out, result);
            context.console.json(out.endObject());
          } else {
            const char* done = result.written ? "blessed" : "would be blessed";
            printBlessing(context.console, path, result.changes.any() ? done : "unchanged", result);
          }
          return statusOf(context, path, result);
        });
  }

 private:
  RewriteOptions rewrite_;
};

}  // namespace

Subcommand blessCommand() {
  return {
      .name = "bless",
      .summary = "Accept a change of the game: renew hashes and keyframes, keeping the commands",
      .examples = {"bless replays/ --dry-run", "bless replays/", "bless edited.jsonl -o game.rply"},
      .create = createAction<Bless>};
}

}  // namespace replay::cli
