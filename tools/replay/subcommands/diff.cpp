#include "replay/diff.h"

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/print/diff.h"
#include "cli/subcommand.h"
#include "edit/state_at.h"
#include "replay/edit.h"

namespace replay::cli {
namespace {

/// Whether one model can have made the hashes of both. Named channels come from other games' files,
/// and where the same inputs gave two results, a model can reproduce only one of them.
bool isFromOneModel(const RecordReader& a, const RecordReader& b, const ReplayDiff& diff) {
  return diff.firstStateChannel.empty() && diff.cause != SplitCause::Simulation &&
         !a.header().startUnknown && !b.header().startUnknown &&
         a.header().model.name == b.header().model.name &&
         a.header().model.content == b.header().model.content;
}

class Diff final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("A", "FILE", pathA_, "A replay; - is standard input").required = true;
    arguments.text("B", "FILE", pathB_, "The one to compare it with").required = true;
    arguments.number("--limit", limit_, 0, FieldDifferences::mostListed,
                     "How many differences of each sort to show (default: 20)");
    arguments.text("--against", "MODEL", otherBuild_,
                   "Another build, if one of the replays came from that");
    model_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (pathA_ == "-" && pathB_ == "-") {
      throw Error(ErrorCode::BadInput,
                  "standard input holds one replay; name a file for the other");
    }
    Exit status = Exit::Fine;
    const std::optional<Error> error = errorFrom([&] { status = compare(context); });
    if (!error) return status;
    return context.fail(error->file() == pathB_ ? pathB_ : pathA_, *error);
  }

 private:
  Exit compare(Context& context) const {
    auto a = input_.open(context, pathA_);
    auto b = input_.open(context, pathB_);
    const ModelFinder models = model_.finder(context);
    const auto otherBuild =
        otherBuild_.empty() ? std::nullopt : std::optional(models.inNewProcess(otherBuild_));
    const auto factory = otherBuild ? models.require(*a) : models.find(a->header());
    if (factory) {
      a = makeSeekable(std::move(a));
      b = makeSeekable(std::move(b));
    }
    DiffToPrint result{pathA_, pathB_, replay::diff(*a, *b)};
    ReplayDiff& diff = result.diff;
    const Exit completeness = worse(context.noteIfIncomplete(a->name(), a->ending().complete),
                                    context.noteIfIncomplete(b->name(), b->ending().complete));
    if (factory && diff.firstStateTick) {
      if (const auto error = errorFrom(
              [&] { findExactFields(diff, *a, *b, *factory, otherBuild, model_.playback); })) {
        context.console.note("the exact tick's fields are not known: " + error->message());
        if (error->code() == ErrorCode::Diverged && !otherBuild)
          context.console.note(
              "if the two come from different builds, name the other with --against");
      }
    }
    result.modelWouldHelp = !factory && isFromOneModel(*a, *b, diff);
    printDiff(context, result, limit_);
    return diff.equal() ? completeness : Exit::Failed;
  }

  std::string pathA_;
  std::string pathB_;
  std::string otherBuild_;
  std::size_t limit_ = 20;
  ModelOptions model_;
  InputOptions input_;
};

}  // namespace

Subcommand diffCommand() {
  return {.name = "diff",
          .summary = "Compare two replays: header, commands, hashes and states",
          .examples = {"diff mine.rply theirs.rply", "diff game.rply edited.jsonl --json"},
          .create = createAction<Diff>};
}

}  // namespace replay::cli
