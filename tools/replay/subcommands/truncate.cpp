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
    return context.noteLosses(reader->name(), result.ending);
  }

  void explain(Console& console, const TruncateResult& cut) const {
    const auto note = [&](const std::string& text) { console.note(output_.path + ": " + text); };
    if (cut.start == Clip::Start::Earlier) {
      note(
          fmt::format("it starts early, at tick {}, after the keyframe before; an exact cut needs "
                      "a --model that can save",
                      cut.firstTick.value));
    } else if (cut.start == Clip::Start::NoState) {
      note(
          "it keeps the commands, but cannot be re-simulated: there was neither a keyframe nor a "
          "--model that can save, to give it a start");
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
