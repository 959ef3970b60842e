#include <fmt/format.h>

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/print/summary.h"
#include "cli/subcommand.h"
#include "container/hashes.h"
#include "edit/filter_reader.h"
#include "edit/highlight.h"
#include "os/paths.h"
#include "replay/edit.h"

namespace replay::cli {
namespace {

/// Whether it has hashes, but not at its last tick.
bool endsWithoutHash(RecordReader& clip) {
  bool hasAny = false;
  bool hasLast = false;
  for (rewound(clip); const TickRecord* record = clip.next();) {
    hasLast = defaultHashOf(*record) != nullptr;
    hasAny = hasAny || hasLast;
  }
  return hasAny && !hasLast;
}

class Truncate final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay; - is standard input").required = true;
    from_.declare(arguments, "--from", "The first tick, or game time, to keep");
    to_.declare(arguments, "--to", "The last one to keep");
    arguments.text("--around", "MARKER", marker_, "Keep the ticks around the first such marker");
    arguments.number("--margin", margin_, 0, UINT32_MAX,
                     "Ticks on each side of it (default: ten seconds' worth)");
    output_.declare(arguments);
    model_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (!marker_.empty() && (from_.isGiven() || to_.isGiven())) {
      throw Error(ErrorCode::BadInput, "--around sets both ends; leave out --from and --to");
    }
    if (margin_ && marker_.empty()) {
      throw Error(ErrorCode::BadInput, "--margin needs a marker; add --around MARKER");
    }
    return context.onInput(path_, [&] { return truncate(context); });
  }

 private:
  Exit truncate(Context& context) const {
    output_.prepare(context);
    const auto reader = input_.openSeekable(context, path_);
    std::optional<Tick> from = from_.tickIn(*reader);
    std::optional<Tick> to = to_.tickIn(*reader);
    if (!marker_.empty()) std::tie(from, to) = ticksAround(*reader, marker_, margin_);
    const auto factory = model_.finder(context).find(reader->header());
    const auto model = factory ? factory->create() : nullptr;
    const Clip cut = replay::truncate(*reader, {from, to, model.get(), model_.playback});

    // Not every format can be read back, nor can standard output, so a copy stands by for the
    // summary.
    const auto clip = scratchCopyOf(*cut.replay);
    copy(*clip, *output_.create(clip->header(), clip->tickCount(), &context.console));
    std::unique_ptr<RecordReader> written;
    if (os::isRegularFile(output_.path) && output_.path != "-") {
      errorFrom([&] { written = input_.open(context, output_.path); });
    }
    printWritten(context, output_.path, written ? *written : rewound(*clip));

    explain(context.console, cut, to);
    if (endsWithoutHash(*clip)) {
      context.console.note(output_.path +
                           ": its last tick has no hash, so it will be unchecked; cut it with a "
                           "--model that reproduces it");
    }
    return context.noteLosses(reader->name(), clip->ending());
  }

  void explain(Console& console, const Clip& cut, std::optional<Tick> to) const {
    const Tick first = cut.replay->header().firstTick;
    const Tick end = first + cut.replay->tickCount().value_or(0);
    if (cut.start == Clip::Start::Earlier) {
      console.note(
          fmt::format("{}: it starts early, at tick {}, after the keyframe before; an "
                      "exact cut needs a --model that can save",
                      output_.path, first.value));
    } else if (cut.start == Clip::Start::NoState) {
      console.note(output_.path +
                   ": it keeps the commands, but cannot be re-simulated: there was "
                   "neither a keyframe nor a --model that can save, to give it a start");
    }
    if (to >= end) {
      console.note(
          fmt::format("{}: it ends at tick {}, as the replay does", output_.path, end.value - 1));
    }
  }

  std::string path_;
  Moment from_;
  Moment to_;
  std::string marker_;
  std::optional<std::int64_t> margin_;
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
