#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/subcommand.h"
#include "core/text.h"
#include "ops/state.h"

namespace replay::cli {
namespace {

std::string describeOrigin(const StateOrigin& origin) {
  if (origin.firstDivergentTick) {
    return fmt::format("played by the game, which diverged from the replay at tick {}",
                       origin.firstDivergentTick->value);
  }
  return origin.kind == StateOrigin::Kind::Game   ? "played by the game from the start"
         : origin.kind == StateOrigin::Kind::Seek ? "played by the game from the nearest keyframe"
                                                  : "read from the file";
}

void printBytes(Console& console, Bytes bytes) {
  constexpr std::size_t width = 16;
  for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
    const Bytes row = bytes.subspan(offset, std::min(width, bytes.size() - offset));
    console.line(fmt::format("{:06x}  {:02x}", offset, fmt::join(row, " ")));
  }
}

/// A field a line, and a line for each object in a list. `state` is compact JSON.
void printFieldByField(Console& console, std::string_view state) {
  if (!state.starts_with('{')) return console.line(state);
  JsonDocument list;
  JsonDocument().forEachChild(state, [&](std::string_view name, std::string_view field) {
    if (!field.starts_with("[{")) return console.line(fmt::format("{}: {}", name, field));
    console.line(fmt::format("{}:", name));
    list.forEachChild(field, [&](std::string_view /*name*/, std::string_view element) {
      console.line(fmt::format("  {}", element));
    });
  });
}

class ShowState final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay; - is standard input").required = true;
    declareMoment(arguments, "--at", request_.at, "A tick or a game time (default: the last tick)");
    arguments.text("--field", "PATH", request_.field,
                   "Show one field over time, such as 'workers[id=3].x'");
    declareMoment(arguments, "--from", request_.from, "With --field: the first tick, or game time");
    declareMoment(arguments, "--to", request_.to, "With --field: the last one");
    arguments.text("--save", "FILE", saved_.path, "Write it as a saved game, for `record --start`")
        .isOutput = true;
    arguments.flag("--force", saved_.write.overwrite, "Replace a saved game that exists");
    arguments.flag("--stored", request_.trustsFile,
                   "Trust the file's history and keyframes, and do not play from the start");
    model_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    const bool hasRange = request_.from.isGiven() || request_.to.isGiven();
    if (request_.field.empty() && hasRange) {
      throw Error(ErrorCode::BadInput,
                  "--from and --to are for a field; add --field PATH, or use --at");
    }
    if (!request_.field.empty() && (!saved_.path.empty() || (request_.at.isGiven() && hasRange))) {
      throw Error(ErrorCode::BadInput,
                  "--field goes with either --at, or --from and --to, and not with --save");
    }
    return context.onInput(path_, [&] { return show(context); });
  }

 private:
  Exit show(Context& context) {
    if (!saved_.path.empty()) saved_.prepare(context);
    const auto reader = input_.openSeekable(context, path_);
    if (request_.at.isGiven()) request_.from = request_.to = request_.at;
    request_.savePath = saved_.path;
    request_.write = saved_.write;
    request_.playback = model_.playback;
    request_.onSample = [&](const FieldSample& sample) { printSample(context, sample); };
    const StateResult result = findState(*reader, request_, model_.finder(context));
    if (result.isUnconfirmed)
      context.console.note(reader->name() + ": no recorded hash confirms this state");
    std::optional<Error> error = result.notReproduced;
    if (error) error = error->followedBy("; --stored shows what the file holds");
    if (error && !saved_.path.empty()) throw Error(*error);
    if (result.state && context.json) {
      context.console.json(path_, result);
    } else if (result.state && saved_.path.empty()) {
      printState(context.console, result, *result.state);
    }
    // The state has been printed by now, so --json must get no second object with the error.
    if (error) context.console.error(error->message());
    return worse(error ? Exit::Failed : Exit::Fine,
                 context.noteIfIncomplete(reader->name(), skipToEnding(*reader).complete));
  }

  static void printState(Console& console, const StateResult& result, const State& state) {
    const std::optional<std::string> fields = state.fieldsAsJson();
    console.line(fmt::format("tick {}, hash {}, {}", result.tick.value,
                             state.hash.empty() ? "unknown" : toHex(state.hash),
                             describeOrigin(result.origin)),
                 Tone::Heading);
    fields ? printFieldByField(console, *fields) : printBytes(console, state.view());
  }

  /// JSON has a line for each tick, and text has one for each change.
  void printSample(Context& context, const FieldSample& sample) {
    if (context.json) {
      return context.console.json([&](Members& out) {
        out.add("file", path_).add("path", request_.field).include(sample);
      });
    }
    if (!previous_ || previous_->origin != sample.origin) {
      std::fflush(stdout);
      context.console.note(fmt::format("{}: from tick {} on, the values are {}", path_,
                                       sample.tick.value, describeOrigin(sample.origin)));
    }
    if (!previous_ || previous_->json != sample.json)
      context.console.line(
          fmt::format("tick {}: {}", sample.tick.value, sample.json.value_or("not there")));
    previous_ = sample;
  }

  std::string path_;
  StateRequest request_;
  OutputOptions saved_;
  ModelOptions model_;
  InputOptions input_;
  std::optional<FieldSample> previous_;
};

}  // namespace

Subcommand stateCommand() {
  return {.name = "state",
          .summary = "Show the game's state at a tick",
          .examples = {"state game.rply --at 1:30", "state game.rply --at 1800 --json",
                       "state game.rply --field 'workers[id=3].x' --from 1:00 --to 1:10",
                       "state game.rply --at 1800 --save noon.rply"},
          .create = createAction<ShowState>};
}

}  // namespace replay::cli
