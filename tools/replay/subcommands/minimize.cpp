#include <fmt/format.h>

#include "cli/options/budget.h"
#include "cli/options/checking.h"
#include "cli/options/workers.h"
#include "cli/print/minimized.h"
#include "cli/subcommand.h"
#include "search/test_command.h"

namespace replay::cli {
namespace {

class Minimize final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay that fails; - is standard input").required =
        true;
    output_.declare(arguments);
    check_.declareAgainst(arguments, "Another build: keep the difference between the two");
    arguments.add("--test", "'COMMAND {}'", "Keep it so that this shell command exits with 0",
                  [this](const std::string& text) {
                    static_cast<void>(TestCommand(text));
                    request_.testCommand = text;
                  });
    check_.declareRollbacks(arguments);
    check_.declareAsRecorded(arguments);
    budget_.declare(arguments, "Then settle for the best so far; 0 for no limit (default: 600)");
    declareWorkerCount(arguments, check_.workers);
    check_.declare(arguments, SuiteChoice::Lookup::InFoldersForModel);
  }

  Exit run(Context& context) override {
    const Exit status = context.onInput(path_, [&] { return shrink(context); });
    Interrupt::passOn();
    return status;
  }

 private:
  Exit shrink(Context& context) {
    const bool byTest = !request_.testCommand.empty();
    if (byTest && !check_.otherBuild.empty())
      throw Error(ErrorCode::BadInput, "--test alone says what fails; leave out --against");
    output_.prepare(context);
    check_.workers.isTimeUp = [this] { return budget_.isSpent(); };
    const Batch batch = check_.planOne(context, path_);
    const auto reader = batch.open(0);
    const Format* format = output_.format();
    // This says what is wrong with the name, before the search instead of after it.
    if (format == nullptr && output_.path != "-")
      static_cast<void>(output_.create(reader->header(), 0));
    if (format != nullptr) request_.testFormat = format->name;
    request_.progress = [&](const Candidate& best, std::size_t commands, std::size_t trials) {
      context.console.progress(
          commands - best.picks.size(), commands,
          fmt::format("commands gone; {} ticks left; {} trials", best.ticks, trials));
    };
    const Interrupt interrupt;
    const Reproduction result = minimizeReplay(batch, *reader, request_);
    const bool canRerun = !byTest && output_.path != "-";
    saveMinimized(
        context, output_, result,
        canRerun ? check_.commandToVerifyResult(context, output_.path, result.search.hasRollbacks())
                 : "",
        [&](Members& members) { members.add("file", path_); });
    // A search with rollbacks has read the replay by itself.
    while (reader->next() != nullptr) {
    }
    return context.noteIfIncomplete(path_, reader->ending().complete);
  }

  std::string path_;
  OutputOptions output_;
  CheckOptions check_;
  Budget budget_{600};
  MinimizeRequest request_;
};

}  // namespace

Subcommand minimizeCommand() {
  return {
      .name = "minimize",
      .summary = "Shrink a failing replay to the fewest commands and ticks that fail the same way",
      .examples = {"minimize crash.rply -o small.rply",
                   "minimize game.rply -o small.rply --against 'exec:old/replay host'",
                   "minimize game.rply -o small.rply --test './shows-the-bug {}'"},
      .create = createAction<Minimize>};
}

}  // namespace replay::cli
