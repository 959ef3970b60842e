#include "ops/diff.h"

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/print/diff.h"
#include "cli/subcommand.h"

namespace replay::cli {
namespace {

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
    const auto a = input_.open(context, pathA_);
    const auto b = input_.open(context, pathB_);
    const DiffResult result =
        diffReplays(*a, *b, {otherBuild_, model_.playback}, model_.finder(context));
    Exit status = Exit::Fine;
    for (const std::string& name : result.cutOffInputs)
      status = context.noteIfIncomplete(name, false);
    if (const auto& error = result.whyInexact) {
      context.console.note("the exact tick's fields are not known: " + error->message());
      if (error->code() == ErrorCode::Diverged && otherBuild_.empty())
        context.console.note(
            "if the two come from different builds, name the other with --against");
    }
    const auto list = [&](Members& out) { out.add("a", pathA_).add("b", pathB_).include(result); };
    context.json ? context.console.json(list)
                 : printDiff(context.console, pathA_, pathB_, result, limit_);
    return result.equal() ? status : Exit::Failed;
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
