#include <fmt/format.h>

#include "cli/options/input.h"
#include "cli/print/result.h"
#include "cli/subcommand.h"
#include "core/lfs_pointer.h"
#include "suite/merge_sides.h"

namespace replay::cli {
namespace {

class MergeDriver final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("BASE", "FILE", base_, "The common ancestor: git's %O").required = true;
    arguments.text("OURS", "FILE", ours_, "Our side, which gets the result: %A").required = true;
    arguments.text("THEIRS", "FILE", theirs_, "Their side: %B").required = true;
    arguments.text("NAME", "NAME", name_, "The replay's path, for messages: %P");
    input_.declare(arguments);
  }

  Exit run(Context& context) override try {
    if (name_.empty()) name_ = ours_;
    const auto conflict = [&](const std::string& cause) {
      context.console.note(
          fmt::format("{}: {}; choose one with `git checkout --ours` or `--theirs`, and bless it",
                      name_, cause));
      return Exit::Failed;
    };
    for (const std::string& side : {ours_, theirs_}) {
      if (BufferedInput input(os::openInput(side)); isLfsPointer(input))
        return conflict("with Git LFS, git hands over only pointers to the two sides");
    }
    const auto open = [&](const std::string& path) { return input_.open(context, path); };
    const auto recordsOf = [&](const std::string& path) {
      const auto reader = open(path);
      AuthoredRecords records = AuthoredRecords::of(*reader);
      if (reader->ending().complete) return records;
      throw Error(ErrorCode::BadInput, reader->name(), "it is cut off; choose a side by hand");
    };
    // If both branches added the file, the base is empty.
    std::optional<AuthoredRecords> base;
    errorFrom([&] { base = recordsOf(base_); });
    const AuthoredRecords ours = recordsOf(ours_);
    const MergeChoice choice = chooseSide(base, ours, recordsOf(theirs_));
    if (choice == MergeChoice::Theirs) {
      const auto output = os::createAtomically(ours_, true);
      os::copyBytes(*os::openInput(theirs_), *output);
      output->commit();
    }
    if (choice == MergeChoice::Ours || choice == MergeChoice::Theirs) {
      context.console.note(name_ +
                           ": both sides have the same commands, so one side's hashes are kept; "
                           "build the merged game, and run `replay bless`");
      return Exit::Fine;
    }
    std::string what = choice == MergeChoice::SetupDiffers
                           ? "content, schema, seed, config or start"
                           : "metadata, attachments, bookmarks, channels, history or rollbacks";
    if (choice == MergeChoice::CommandsDiffer) {
      const std::optional<Tick> tick = diff(*open(ours_), *open(theirs_)).firstCommandTick;
      what = tick ? "commands, first" + atTick(tick) : "commands or length";
    }
    return conflict("the sides differ in their " + what);
  } catch (const Error& error) {
    throw error.in(name_);
  }

 private:
  std::string base_;
  std::string ours_;
  std::string theirs_;
  std::string name_;
  InputOptions input_;
};

}  // namespace

Subcommand mergeDriverCommand() {
  return {.name = "merge-driver",
          .summary = "For git: settle a replay that two branches have blessed",
          .examples = {"merge-driver %O %A %B %P"},
          .create = createAction<MergeDriver>,
          .hasJson = false};
}

}  // namespace replay::cli
