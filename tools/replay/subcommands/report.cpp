#include <fmt/format.h>

#include "cli/options/checking.h"
#include "cli/options/output.h"
#include "cli/print/flags.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "edit/state_at.h"
#include "jobs/checks.h"
#include "os/file.h"
#include "replay/edit.h"
#include "report/page.h"

namespace replay::cli {
namespace {

class Report final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("A", "FILE", pathA_, "A replay; - is standard input").required = true;
    arguments.text("B", "FILE", pathB_, "One to compare it with; without it, A is verified");
    arguments.text("-o,--output", "PAGE", output_, "The HTML file to write; - is standard output")
        .required = true;
    arguments.flag("--force", overwrites_, "Replace a file that exists");
    check_.declareAgainst(arguments, "Another build: show the fields at the tick where they part");
    check_.declare(arguments, SuiteOptions::Lookup::OnlyIfNamed);
  }

  Exit run(Context& context) override {
    return context.onInput(pathA_, [&] { return write(context); });
  }

 private:
  Exit write(Context& context) {
    if (output_ == "-") {
      context.console.yieldStandardOutput();
    } else {
      OutputOptions{output_, {.overwrite = overwrites_}}.prepare(context);
    }
    check_.prepare(context, {{pathA_}});
    const auto a = makeSeekable(check_.open(context, 0));
    const auto b = pathB_.empty() ? nullptr : check_.input.openSeekable(context, pathB_);
    const auto factory = check_.model.finder(context).find(a->header());
    const report::Finding finding =
        b ? compare(context, *a, *b, factory) : verifyOne(context, factory);
    const auto model = factory ? factory->create() : nullptr;

    std::vector<RecordReader*> replays = {a.get()};
    if (b) replays.push_back(b.get());
    const std::string page = report::pageFor(replays, finding, model.get(), check_.model.playback);
    const auto file =
        output_ == "-" ? os::standardOutput() : os::createAtomically(output_, overwrites_);
    file->write(asBytes(page));
    file->commit();

    if (context.json) {
      JsonWriter out;
      out.beginObject().member("file", pathA_).member("output", output_);
      context.console.json(out.member("finding", finding.headline).endObject());
    } else {
      context.console.line(
          fmt::format("{}: {}. {}", file->name(), formatSize(page.size()), finding.headline));
    }
    Exit status = Exit::Fine;
    for (RecordReader* replay : replays) {
      const bool isComplete = skipToEnding(*replay).complete;
      status = worse(status, context.noteIfIncomplete(replay->name(), isComplete));
    }
    return status;
  }

  /// In a worker, so that a model that crashes or hangs gets its page too.
  report::Finding verifyOne(const Context& context,
                            const std::optional<ModelFactory>& factory) const {
    if (!factory) {
      return {.headline = "Not verified",
              .remarks = {"The game is not built in, and no --model was given."}};
    }
    report::Finding finding;
    verifyInWorkers(check_.job, check_.workers, check_.model.finder(context), false,
                    [&](std::size_t /*index*/, Verified& verified) {
                      verified.result.cause = withFlags(verified.result.cause);
                      finding = report::findingOf(verified.result);
                      return true;
                    });
    if (const auto& config = check_.model.playback.config) {
      finding.remarks.push_back(fmt::format("It was played with the config {}.", *config));
    }
    return finding;
  }

  report::Finding compare(const Context& context, RecordReader& a, RecordReader& b,
                          const std::optional<ModelFactory>& factory) const {
    ReplayDiff diff = replay::diff(a, b);
    const std::optional<Error> inexact = errorFrom([&] {
      const std::string& name = check_.job.otherBuild;
      const auto otherBuild = name.empty()
                                  ? std::nullopt
                                  : std::optional(check_.model.finder(context).inNewProcess(name));
      if (factory) findExactFields(diff, a, b, *factory, otherBuild, check_.model.playback);
    });
    report::Finding finding = report::findingOf(diff);
    if (inexact) {
      finding.remarks.push_back(fmt::format("The fields at that very tick are not known: {}.",
                                            withFlags(inexact->what())));
    }
    return finding;
  }

  std::string pathA_;
  std::string pathB_;
  std::string output_;
  bool overwrites_ = false;
  CheckOptions check_;
};

}  // namespace

Subcommand reportCommand() {
  return {
      .name = "report",
      .summary = "Write one self-contained web page about a replay, or about two that differ",
      .examples = {"report game.rply -o game.html", "report mine.rply theirs.rply -o desync.html"},
      .create = createAction<Report>};
}

}  // namespace replay::cli
