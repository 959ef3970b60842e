#include "ops/diff.h"

#include <fmt/format.h>

#include "cli/options/checking.h"
#include "cli/options/compared.h"
#include "cli/print/diff.h"
#include "cli/subcommand.h"

namespace replay::cli {
namespace {

Exit noteIfUnchecked(Context& context, const std::string& file, std::optional<Tick> from) {
  if (!from) return Exit::Fine;
  context.console.note(
      fmt::format("{}: no state was compared from tick {} on, for lack of a hash on both sides",
                  file, from->value));
  return Exit::Lossy;
}

class Diff final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments
        .list("FILE", "FILE", files_.paths,
              "Two replays, or all the files of a match, or their folder; - is standard input")
        .required = true;
    arguments.number("--limit", limit_, 0, FieldDifferences::mostListed,
                     "How many differences of each sort to show (default: 20)");
    arguments.flag("--ignore-metadata", ignoresMetadata_,
                   "Let two files differ in their metadata, as those of a match always may");
    check_.declareAgainst(arguments, "Another build, if one of the replays came from that");
    check_.declare(arguments, SuiteChoice::Lookup::OnlyIfNamed);
    check_.input.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    files_.expand(context, check_.input);
    requirePeerCount(files_.paths.size());
    Exit status = Exit::Fine;
    const std::optional<Error> error = errorFrom([&] {
      const Batch batch = check_.plan(context, {check_.findSuite(), {}});
      const DiffRequest request{batch.job.otherBuild, check_.model.playback,
                                ignoresMetadata_ ? MetadataRule::Ignore : MetadataRule::Compare};
      status = files_.isMatch() ? compareMatch(context, request, batch.models)
                                : comparePair(context, request, batch.models);
    });
    return error ? context.fail(files_.fileOf(*error), *error) : status;
  }

 private:
  Exit comparePair(Context& context, const DiffRequest& request, const ModelFinder& models) const {
    const std::string& pathA = files_.paths[0];
    const std::string& pathB = files_.paths[1];
    const auto a = check_.input.open(context, pathA);
    const auto b = check_.input.open(context, pathB);
    DiffResult result = diffReplays(*a, *b, request, models);
    Exit status = result.comparedNothing() ? Exit::Trouble : Exit::Fine;
    for (const ReplayExtent& file : result.extents) {
      status = worse(status, context.noteIfIncomplete(file.name, file.isComplete));
      status = worse(status, noteIfUnchecked(context, file.name, result.uncheckedFrom));
    }
    noteWhyInexact(context, result.whyInexact);
    result.extents[0].name = pathA;
    result.extents[1].name = pathB;
    const auto list = [&](Members& out) { out.add("a", pathA).add("b", pathB).include(result); };
    context.json ? context.console.json(list)
                 : printDiff(context.console, pathA, pathB, result, limit_);
    return result.equal() ? status : Exit::Failed;
  }

  Exit compareMatch(Context& context, const DiffRequest& request, const ModelFinder& models) {
    const auto readers = files_.open(
        context, [&](const std::string& path) { return check_.input.open(context, path); });
    MatchDiff match = diffPeers(readers, request, models);
    Exit status = files_.noteFaults(context, match);
    for (const Parting& parting : match.partings) noteWhyInexact(context, parting.whyInexact);
    const auto list = [&](Members& out) {
      out.add("equal", match.equal() && files_.unreadable.empty());
      out.include(match).addIfSet("unreadable", files_.unreadable);
    };
    context.json ? context.console.json(list) : printMatch(context.console, match, limit_);
    if (!match.partings.empty()) return worse(status, Exit::Failed);
    if (match.groups.size() == match.files.size()) return Exit::Trouble;
    for (const PeerFile& file : match.files)
      noteIfUnchecked(context, file.name, file.uncheckedFrom);
    return match.equal() ? status : worse(status, Exit::Lossy);
  }

  void noteWhyInexact(Context& context, const std::optional<Error>& error) const {
    if (!error) return;
    context.console.note("the exact tick's fields are not known: " + error->message());
    if (error->code() == ErrorCode::Diverged && check_.otherBuild.empty())
      context.console.note("if the two come from different builds, name the other with --against");
  }

  ComparedFiles files_;
  std::size_t limit_ = 20;
  bool ignoresMetadata_ = false;
  CheckOptions check_;
};

}  // namespace

Subcommand diffCommand() {
  return {.name = "diff",
          .summary = "Compare two replays, or all the files of a match, and say where they part",
          .examples = {"diff mine.rply theirs.rply", "diff game.rply edited.jsonl --json",
                       "diff match/"},
          .create = createAction<Diff>};
}

}  // namespace replay::cli
