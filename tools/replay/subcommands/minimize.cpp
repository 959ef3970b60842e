#include <fmt/format.h>

#include "check/corpus.h"
#include "cli/options/budget.h"
#include "cli/options/jobs.h"
#include "cli/options/subjects.h"
#include "cli/print/finding.h"
#include "cli/print/minimized.h"
#include "cli/subcommand.h"

namespace replay::cli {
namespace {

class Minimize final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay that fails; - is standard input").required =
        true;
    output_.declare(arguments);
    subjects_.declareAgainst(arguments, "Another build: keep the difference between the two");
    arguments.add("--test", "'COMMAND {}'", "Keep it so that this shell command exits with 0",
                  [this](const std::string& text) { options_.test.emplace(text); });
    budget_.declare(arguments, "Then settle for the best so far; 0 for no limit (default: 600)");
    jobs_.declare(arguments);
    subjects_.declare(arguments);
  }

  Exit run(Context& context) override {
    const Exit status = context.onInput(path_, [&] { return shrink(context); });
    Interrupt::passOn();
    return status;
  }

 private:
  Exit shrink(Context& context) {
    output_.prepare(context);
    subjects_.prepare(context, {{path_}});
    const Subject subject = subjects_(path_);
    const auto reader = subject.open();
    chooseJudges(context, subject, *reader);
    Header header = reader->header();
    header.config = subject.playback.config.value_or(header.config);
    Script script(reader->name(), std::move(header));
    while (const TickRecord* record = reader->next()) script.addTick(*record);

    const Interrupt interrupt;
    options_.batch = {jobs_.count, subject.timeout, false, [&] { return budget_.isSpent(); }};
    options_.progress = [&](const Candidate& best, std::size_t trials) {
      const std::size_t all = script.whole().picks.size();
      context.console.progress(
          all - best.picks.size(), all,
          fmt::format("commands gone; {} ticks left; {} trials", best.ticks, trials));
    };
    Minimized result = minimize(script, options_);
    if (!result.replay) refuse(subject, result.finding);
    JsonWriter out;
    const bool canRerun = !options_.test && output_.path != "-";
    saveMinimized(context, output_, result,
                  canRerun ? subjects_.commandForResult("verify", output_.path) : "",
                  out.beginObject().member("file", path_));
    return context.noteIfIncomplete(path_, reader->ending().complete);
  }

  void chooseJudges(const Context& context, const Subject& subject, const RecordReader& reader) {
    if (options_.test && subjects_.against) {
      throw Error(ErrorCode::BadInput, "--test alone says what fails; leave out --against");
    }
    const Format* format = !output_.write.format.empty() ? &formatNamed(output_.write.format)
                                                         : formatOfPath(output_.path);
    if (format == nullptr && output_.path != "-") {
      // Says what is wrong with the name, before the search instead of after it.
      static_cast<void>(output_.create(reader.header(), 0));
    }
    if (format != nullptr) options_.testFormat = format->name;
    if (options_.test && !subjects_.model.find(context, reader.header())) return;
    const ModelFactory model = subject.modelFor(reader);
    options_.models = {model, subjects_.againstBeside(model), subject.playback.forceModel};
  }

  [[noreturn]] void refuse(const Subject& subject, const Finding& finding) const {
    std::string problem = "it does not fail, so there is nothing to shrink";
    if (options_.test) {
      problem =
          finding.cause + " on the replay as it is; it has to exit with 0 for one that still fails";
    } else if (!finding.isOk()) {
      problem = "the model fails before the first tick, whatever the commands: " + finding.cause;
    } else if (subjects_.against) {
      problem = "the two builds agree on it, and neither fails; name the build that recorded it";
    } else {
      verifyCorpus(
          1, [&](std::size_t) { return subject; }, {},
          [&](std::size_t, const Verification& result) {
            if (result.verdict != Verdict::Diverged) return true;
            problem = fmt::format(
                "it only differs from its recorded hashes{}, and those mean nothing "
                "once a command is gone; name the build that it passes on with --against",
                atTick(result.failingTick));
            return true;
          });
    }
    throw Error(ErrorCode::BadInput, fmt::format("{}: {}", path_, problem));
  }

  std::string path_;
  OutputOptions output_;
  SubjectOptions subjects_;
  JobOptions jobs_;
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
