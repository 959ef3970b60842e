#include "cli/options/output.h"
#include "cli/options/workers.h"
#include "cli/pages/cause_report.h"
#include "cli/pages/replay_report.h"
#include "cli/subcommand.h"
#include "ops/verify/triage.h"

namespace replay::cli {
namespace {

class Report final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .list("FILE", "FILE", files_.paths,
              "A replay to verify; two to compare; the files of a match; or a folder")
        .required = true;
    arguments
        .text("-o,--output", "PAGE", output_.path, "The HTML file to write; - is standard output")
        .required = true;
    arguments.flag("--force", output_.overwrites, "Replace a file that exists");
    arguments.flag("--causes", wantsCauses_,
                   "Write a table of causes (default: for a folder that is not one match)");
    check_.declareAgainst(
        arguments, "Another build: show where they part or, with --as-recorded, what it fixes");
    check_.declareAsRecorded(arguments);
    declareWorkerCount(arguments, check_.workers);
    check_.declareReuse(arguments);
    check_.declare(arguments, SuiteChoice::Lookup::OnlyIfNamed);
    check_.input.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    const std::vector<std::string> named = files_.paths;
    files_.expand(context, check_.input);
    const auto open = [&](const std::string& path) { return check_.input.open(context, path); };
    const bool isMany = files_.paths.size() > 1 && !check_.input.follows;
    const bool isTable =
        wantsCauses_ || (isMany && (check_.isAsRecorded ||
                                    (files_.hasFolder() && !isOneMatch(files_.paths, open))));
    const std::string input = (isTable ? named : files_.paths).front();
    return context.onInput(input, [&] {
      if (output_.path == "-") {
        context.console.yieldStandardOutput();
      } else {
        OutputOptions{output_.path, {.overwrite = output_.overwrites}}.prepare(context);
      }
      if (isTable) return writeCauseReport(context, check_, files_.paths, input, output_);
      return writeReplayReport(context, check_, std::move(files_), output_);
    });
  }

 private:
  ComparedFiles files_;
  PageFile output_;
  bool wantsCauses_ = false;
  CheckOptions check_;
};

}  // namespace

Subcommand reportCommand() {
  return {
      .name = "report",
      .summary =
          "Write a web page about a replay, about several that differ, or about many by cause",
      .examples = {"report game.rply -o game.html", "report mine.rply theirs.rply -o desync.html",
                   "report match/ -o desync.html", "report reports/ --as-recorded -o causes.html"},
      .create = createAction<Report>};
}

}  // namespace replay::cli
