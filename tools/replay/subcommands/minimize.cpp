#include <fmt/format.h>

#include "cli/options/budget.h"
#include "cli/options/checking.h"
#include "cli/options/workers.h"
#include "cli/print/minimized.h"
#include "cli/print/result.h"
#include "cli/subcommand.h"
#include "jobs/checks.h"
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
                    check_.job.testCommand = text;
                    options_.byTest = true;
                  });
    budget_.declare(arguments, "Then settle for the best so far; 0 for no limit (default: 600)");
    declareWorkerCount(arguments, check_.workers);
    check_.declare(arguments, SuiteOptions::Lookup::InFoldersForModel);
  }

  Exit run(Context& context) override {
    const Exit status = context.onInput(path_, [&] { return shrink(context); });
    Interrupt::passOn();
    return status;
  }

 private:
  Exit shrink(Context& context) {
    output_.prepare(context);
    check_.prepare(context, {{path_}});
    const auto reader = check_.open(context, 0);
    const ModelFinder models = check_.model.finder(context);
    completeJob(models, *reader);
    const Script script = Script::read(*reader, check_.model.playback.config);

    const Interrupt interrupt;
    check_.workers.isTimeUp = [this] { return budget_.isSpent(); };
    options_.progress = [&](const Candidate& best, std::size_t trials) {
      const std::size_t all = script.whole().picks.size();
      context.console.progress(
          all - best.picks.size(), all,
          fmt::format("commands gone; {} ticks left; {} trials", best.ticks, trials));
    };
    const Reproduction result =
        minimizeInWorkers(script, check_.job, check_.workers, models, options_);
    if (!result.replay) refuse(models, result.search.failure);
    JsonWriter out;
    const bool canRerun = !options_.byTest && output_.path != "-";
    saveMinimized(context, output_, result,
                  canRerun ? check_.commandToVerifyResult(context, output_.path) : "",
                  out.beginObject().member("file", path_));
    return context.noteIfIncomplete(path_, reader->ending().complete);
  }

  void completeJob(const ModelFinder& models, const RecordReader& reader) {
    if (options_.byTest && !check_.job.otherBuild.empty()) {
      throw Error(ErrorCode::BadInput, "--test alone says what fails; leave out --against");
    }
    const Format* format = !output_.write.format.empty() ? &formatNamed(output_.write.format)
                                                         : formatOfPath(output_.path);
    if (format == nullptr && output_.path != "-") {
      // Says what is wrong with the name, before the search instead of after it.
      static_cast<void>(output_.create(reader.header(), 0));
    }
    check_.job.output.format = format != nullptr ? format->name : "rply";
    if (options_.byTest && !models.find(reader.header())) return;
    check_.job.model.name = models.require(reader).name;
  }

  [[noreturn]] void refuse(const ModelFinder& models, const CheckResult& finding) const {
    Message problem = "it does not fail, so there is nothing to shrink";
    if (options_.byTest) {
      problem =
          finding.cause + " on the replay as it is; it has to exit with 0 for one that still fails";
    } else if (!finding.isOk()) {
      problem = "the model fails before the first tick, whatever the commands: " + finding.cause;
    } else if (!check_.job.otherBuild.empty()) {
      problem = "the two builds agree on it, and neither fails; name the build that recorded it";
    } else {
      verifyInWorkers(
          check_.job, check_.workers, models, false,
          [&](std::size_t /*index*/, const Verified& verified) {
            const CheckResult& result = verified.result;
            if (verified.outcomes && !verified.outcomes->broken.empty()) {
              problem =
                  "it only breaks an expectation, which any shorter replay might; name a build "
                  "that meets it with --against, such as git:HEAD";
            }
            if (result.verdict != Verdict::Diverged) return true;
            problem = fmt::format(
                "it only differs from its recorded hashes{}, and those mean nothing "
                "once a command is gone; name the build that it passes on with --against",
                atTick(result.failingTick));
            return true;
          });
    }
    throw Error(ErrorCode::BadInput, path_, problem);
  }

  std::string path_;
  OutputOptions output_;
  CheckOptions check_;
  Budget budget_{600};
  MinimizeOptions options_;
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
