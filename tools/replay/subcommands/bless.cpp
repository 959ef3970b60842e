#include <fmt/format.h>

#include "cli/options/rewrite.h"
#include "cli/print/bless_summary.h"
#include "cli/print/blessing.h"
#include "cli/print/quoting.h"
#include "cli/reports.h"
#include "cli/subcommand.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

constexpr std::string_view stoppedTitle = "## The bless stopped";
const ReportForm summaryForm = {
    [](std::string_view start) {
      const std::string_view title = start.substr(0, start.find('\n'));
      return title == stoppedTitle ||
             (title.starts_with("## ") && title.find(" blessed, ") != std::string_view::npos);
    },
    [](const std::string& problem) {
      return fmt::format("{}\n\n{}\n", stoppedTitle, codeSpan(problem));
    }};

class Bless final : public Action {
 public:
  void declare(Arguments& arguments) override {
    rewrite_.declare(arguments);
    arguments.flag("--history", options_.addsHistory,
                   "Also store what changes in the state in each tick");
    arguments.flag("--lean", isLean_, "Keep few hashes and no keyframes, to stay small in git");
    arguments.flag("--full", isFull_, "Store hashes and keyframes as a new recording does");
    rewrite_.check.declareAgainst(arguments, "The build that passed: name the exact causes");
    Option& markdown =
        arguments.text("--markdown", "FILE", markdownPath_,
                       "Also write the summary for a pull request; - is standard output");
    markdown.isOutput = true;
    markdown.report = &summaryForm;
  }

  Exit run(Context& context) override {
    if (isLean_ && isFull_) throw Error(ErrorCode::BadInput, "give --lean or --full, not both");
    prepareMarkdown(context);
    ReplaySelection selection =
        rewrite_.check.select(context, rewrite_.paths, Quarantined::OnlyIfNamed);
    if (isLean_ || selection.isLean()) options_.form = BlessedForm::Lean;
    if (isFull_) options_.form = BlessedForm::Full;
    rewrite_.onError = [&](const std::string& path, const Error& error) {
      summary_.addTrouble(path, error.message());
    };
    const Exit status = rewrite_.run(context, std::move(selection),
                                     [&](const std::string& path, const Migration& migration) {
                                       print(context, path, migration.blessing);
                                       summary_.add(path, migration.blessing);
                                       return statusOf(context, path, migration.blessing);
                                     });
    const bool isDryRun = rewrite_.request.isDryRun;
    if (!context.json) summary_.print(context.console, isDryRun);
    if (!markdownPath_.empty()) {
      const auto output =
          markdownPath_ == "-" ? os::standardOutput() : os::createAtomically(markdownPath_, true);
      output->write(asBytes(summary_.markdown(isDryRun)));
      output->commit();
    }
    return status;
  }

 private:
  /// This checks the path before the work, since a second bless would have nothing left to tell.
  void prepareMarkdown(Context& context) const {
    if (markdownPath_.empty()) return;
    if (markdownPath_ == rewrite_.output.path || formatOfPath(markdownPath_) != nullptr) {
      throw Error(ErrorCode::BadInput,
                  "--markdown: the summary will not go to " + markdownPath_ + "; name an .md file");
    }
    if (markdownPath_ == "-") return context.console.yieldStandardOutput();
    // Like a JUnit report, a summary replaces an earlier one with no --force, but nothing else.
    const OutputOptions output{
        markdownPath_,
        {.overwrite = rewrite_.output.write.overwrite || summaryForm.mayReplace(markdownPath_)}};
    output.prepare(context);
    if (!os::exists(markdownPath_) || os::isFolder(markdownPath_))
      os::createAtomically(markdownPath_, true);
  }

  void print(Context& context, const std::string& path, const Blessing& result) const {
    if (!context.json) {
      const char* done = result.written ? "blessed" : "would be blessed";
      printBlessing(context.console, path, result.changes.any() ? done : "unchanged", result);
      return;
    }
    context.console.json([&](Members& members) {
      members.add("file", path).addIfSet("output", rewrite_.output.path).include(result);
    });
  }

  RewriteOptions rewrite_;
  BlessOptions& options_ = rewrite_.request.bless;
  bool isLean_ = false;
  bool isFull_ = false;
  std::string markdownPath_;
  BlessSummary summary_;
};

}  // namespace

Subcommand blessCommand() {
  return {
      .name = "bless",
      .summary = "Accept a change of the game: renew hashes and keyframes, keeping the commands",
      .examples = {"bless replays/ --dry-run", "bless replays/",
                   "bless --against git:HEAD --markdown summary.md",
                   "bless edited.jsonl -o game.rply"},
      .create = createAction<Bless>};
}

}  // namespace replay::cli
