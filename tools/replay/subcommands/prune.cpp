#include "suite/prune.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/input.h"
#include "cli/options/suite.h"
#include "cli/print/words.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "jobs/report.h"
#include "os/paths.h"

namespace replay::cli {
namespace {

class Prune final : public Action {
 public:
  void declare(Arguments& arguments) override {
    paths_.declare(arguments);
    arguments.flag("--delete", deletes_, "Delete the replays that are not needed");
    suite_.declare(arguments, SuiteOptions::Lookup::InFolders);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    const std::vector<PruneCandidate> candidates = readAll(context);
    const Pruning pruning = proposePruning(candidates);
    std::vector<std::string> kept;
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      if (pruning.entries[index].isKept) kept.push_back(candidates[index].path);
    }
    const Suite* suite = suite_.find();
    const bool isWholeSuite = suite != nullptr && !paths_.namesAny();
    const auto orphans = isWholeSuite ? suite->patternsMissing(kept) : std::vector<Pattern>();
    for (std::size_t index = 0; index < candidates.size(); ++index) {
      if (deletes_ && !pruning.entries[index].isKept) os::removeFile(candidates[index].path);
      print(context, candidates[index], pruning.entries[index]);
    }
    for (const Pattern& pattern : orphans) {
      context.console.note(fmt::format("{}: \"{}\" matches no replay that is kept; take it out",
                                       pattern.place, pattern.text));
    }
    if (!pruning.isSmallest) context.console.note("the search ended early: fewer may be enough");
    if (context.json) return Exit::Fine;
    context.console.line("");
    context.console.line(fmt::format(
        "{} of {} keep every kind of command, marker and expectation.{}", kept.size(),
        counted(candidates.size(), "replay"),
        deletes_ || kept.size() == candidates.size()
            ? ""
            : " To delete the others, check that `replay verify` passes, and then add --delete."));
    return Exit::Fine;
  }

 private:
  /// One replay that cannot be read stops it, since nobody knows what that one covers.
  std::vector<PruneCandidate> readAll(Context& context) {
    const Suite* suite = suite_.find();
    std::vector<PruneCandidate> candidates;
    std::set<std::string> seen;
    for (const InputFile& file : suite_.replays(context, paths_, input_.read)) {
      if (os::isSpecialFile(file.path) && !os::isFolder(file.path))
        throw Error(ErrorCode::BadInput, file.path + ": only files can be pruned; leave it out");
      // A file under two names would be kept as one, and deleted as the other.
      if (!seen.insert(os::followLinks(file.path)).second) continue;
      const SuiteEntry entry = suite != nullptr ? suite->entryOf(file.path) : SuiteEntry();
      candidates.push_back(PruneCandidate::of(file.path, *input_.open(context, file.path), entry));
    }
    return candidates;
  }

  void print(Context& context, const PruneCandidate& replay, const Pruning::Entry& entry) const {
    if (context.json) {
      JsonWriter out;
      out.beginObject().member("file", replay.path).member("keep", entry.isKept);
      out.member("deleted", deletes_ && !entry.isKept);
      writeTexts(out, "aloneCovers", entry.aloneCovers);
      context.console.json(out.endObject());
    } else if (!entry.isKept) {
      context.console.line(replay.path + (deletes_ ? ": deleted" : ": not needed"), Tone::Warning);
    } else {
      const std::string reason = replay.isQuarantined
                                     ? "it is in quarantine"
                                     : fmt::format("{}", fmt::join(entry.aloneCovers, ", "));
      context.console.line(fmt::format("{}: keep: {}", replay.path, shortened(reason)), Tone::Good);
    }
  }

  InputPaths paths_;
  InputOptions input_;
  SuiteOptions suite_;
  bool deletes_ = false;
};

}  // namespace

Subcommand pruneCommand() {
  return {
      .name = "prune",
      .summary = "Propose the fewest replays that keep a suite's kinds, markers and expectations",
      .examples = {"prune", "prune replays/ --delete"},
      .create = createAction<Prune>};
}

}  // namespace replay::cli
