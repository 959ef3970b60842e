#include "ops/truncate.h"

#include <fmt/format.h>

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/print/summary.h"
#include "cli/subcommand.h"
#include "container/hashes.h"

namespace replay::cli {
namespace {

std::string_view describe(TruncateResult::Obstacle obstacle) {
  using enum TruncateResult::Obstacle;
  return obstacle == NoGame ? "an exact cut needs a --model that can save"
         : obstacle == UnknownStart
             ? "the replay's own start is unknown; use the one that it was cut from"
         : obstacle == InexactLoad
             ? "the game says that its load is inexact; keep the replay's start, or make the load "
               "exact"
             : "the game cannot save; keep the replay's start, or give the game a save";
}

class Truncate final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay; - is standard input").required = true;
    declareMoment(arguments, "--from", request_.from, "The first tick, or game time, to keep");
    declareMoment(arguments, "--to", request_.to, "The last one to keep");
    arguments.text("--around", "MARKER", request_.marker,
                   "Keep the ticks around the first such marker");
    arguments.number("--margin", request_.margin, 0, UINT32_MAX,
                     "Ticks on each side of it (default: ten seconds' worth)");
    output_.declare(arguments);
    model_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (!request_.marker.empty() && (request_.from.isGiven() || request_.to.isGiven())) {
      throw Error(ErrorCode::BadInput, "--around sets both ends; leave out --from and --to");
    }
    if (request_.margin && request_.marker.empty()) {
      throw Error(ErrorCode::BadInput, "--margin needs a marker; add --around MARKER");
    }
    return context.onInput(path_, [&] { return truncate(context); });
  }

 private:
  Exit truncate(Context& context) {
    output_.prepare(context);
    const auto reader = input_.openSeekable(context, path_);
    request_.output = output_.path;
    request_.write = output_.notingTo(context.console);
    request_.read = input_.with(context);
    request_.playback = model_.playback;
    const TruncateResult result = truncateReplay(*reader, request_, model_.finder(context));
    printWritten(context, output_.path, result.written);
    explain(context.console, result);
    // Whoever gives a game expects a clip that runs on it.
    const bool hasLostStart = result.start == Clip::Start::NoState &&
                              result.obstacle >= TruncateResult::Obstacle::InexactLoad;
    return worse(hasLostStart ? Exit::Lossy : Exit::Fine,
                 context.noteLosses(reader->name(), result.ending));
  }

  void explain(Console& console, const TruncateResult& cut) const {
    const auto note = [&](const std::string& text) { console.note(output_.path + ": " + text); };
    if (cut.start == Clip::Start::Earlier) {
      note(fmt::format("it starts early, at tick {}, after the keyframe before; {}",
                       cut.firstTick.value, describe(cut.obstacle)));
    } else if (cut.start == Clip::Start::NoState) {
      note(fmt::format(
          "it keeps the commands, but cannot be re-simulated: no keyframe gives it a start, and {}",
          describe(cut.obstacle)));
    }
    if (cut.endsEarly)
      note(fmt::format("it ends at tick {}, as the replay does", cut.lastTick.value));
    if (cut.endsWithoutHash) {
      note(
          "its last tick has no hash, so it will be unchecked; cut it with a --model that "
          "reproduces it");
    }
  }

  std::string path_;
  TruncateRequest request_;
  OutputOptions output_;
  ModelOptions model_;
  InputOptions input_;
};

}  // namespace

Subcommand truncateCommand() {
  return {.name = "truncate",
          .summary = "Cut a replay; a clip starts from a state and verifies by itself",
          .examples = {"truncate game.rply -o start.rply --to 599",
                       "truncate game.rply -o clip.rply --from 1:30 --to 2:00",
                       "truncate game.rply -o clip.rply --around 'first raid'"},
          .create = createAction<Truncate>};
}

}  // namespace replay::cli
