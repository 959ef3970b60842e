#include "ops/recover.h"

#include <fmt/format.h>

#include "cli/options/input.h"
#include "cli/options/output.h"
#include "cli/subcommand.h"
#include "container/rollbacks.h"
#include "core/text.h"

namespace replay::cli {
namespace {

std::string describe(const Loss& loss) {
  const std::string ticks = !loss.from ? "no commands"
                            : loss.to
                                ? fmt::format("ticks {} to {}", loss.from->value, loss.to->value)
                                : fmt::format("any ticks from {} on", loss.from->value);
  return fmt::format(
      "lost {}{}, with {}: {}", loss.bytes > 0 ? counted(loss.bytes, "byte") : "what follows",
      loss.hasOffset ? fmt::format(" at byte {}", loss.offset) : "", ticks, loss.cause);
}

class Recover final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A damaged or cut-off replay").required = true;
    output_.declare(arguments);
    input_.declare(arguments);
  }

  Exit run(Context& context) override {
    return context.onInput(path_, [&] {
      output_.prepare(context);
      const RecoverResult recovery = recoverReplay(
          {path_, output_.path, input_.with(context), output_.notingTo(context.console)});
      context.json ? context.console.json(path_, recovery) : print(context.console, recovery);
      if (output_.path == "-" && recovery.runs.size() > 1) {
        context.console.note("standard output holds one replay; give -o a file to keep the clips");
      }
      return recovery.losses.empty() ? Exit::Fine : Exit::Lossy;
    });
  }

 private:
  void print(Console& console, const Recovery& recovery) const {
    for (const RecoveredRun& run : recovery.runs) {
      const bool isClip = &run != recovery.runs.data();
      if ((run.ticks == 0 && !recovery.losses.empty()) || (isClip && output_.path == "-")) continue;
      const std::string path = isClip ? clipPath(output_.path, run.firstTick) : output_.path;
      console.line(fmt::format("{}: saved {} from tick {}{}", path, counted(run.ticks, "tick"),
                               run.firstTick.value,
                               run.canResimulate ? "" : ", with no state to re-simulate from"),
                   Tone::Good);
      if (run.firstPredicted) console.line(path + ": " + describePredicted(*run.firstPredicted));
    }
    for (const Loss& loss : recovery.losses) console.line(path_ + ": " + describe(loss), Tone::Bad);
  }

  std::string path_;
  OutputOptions output_;
  InputOptions input_;
};

}  // namespace

Subcommand recoverCommand() {
  return {.name = "recover",
          .summary = "Save what is intact of a damaged replay, and list what is not",
          .examples = {"recover crashed.rply -o saved.rply"},
          .create = createAction<Recover>};
}

}  // namespace replay::cli
