#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/options/input.h"
#include "cli/options/model.h"
#include "cli/options/moment.h"
#include "cli/options/output.h"
#include "cli/print/field_values.h"
#include "cli/subcommand.h"
#include "container/tick_range.h"
#include "core/text.h"
#include "core/value_json.h"
#include "edit/field_path.h"
#include "edit/saved_game.h"
#include "edit/state_at.h"
#include "sim/states.h"

namespace replay::cli {
namespace {

void printBytes(Console& console, Bytes bytes) {
  constexpr std::size_t width = 16;
  for (std::size_t offset = 0; offset < bytes.size(); offset += width) {
    const Bytes row = bytes.subspan(offset, std::min(width, bytes.size() - offset));
    console.line(fmt::format("{:06x}  {:02x}", offset, fmt::join(row, " ")));
  }
}

/// A field a line, and a line for each object in a list.
void printFieldByField(Console& console, const Json& state) {
  if (!state.is(Json::Type::Object)) console.line(state.raw());
  if (!state.is(Json::Type::Object)) return;
  for (const Json& field : state) {
    const bool listsObjects =
        field.is(Json::Type::Array) && field.size() > 0 && (*field.begin()).is(Json::Type::Object);
    console.line(fmt::format("{}:{}{}", field.key(), listsObjects ? "" : " ",
                             listsObjects ? "" : field.raw()));
    if (!listsObjects) continue;
    for (const Json& element : field) console.line(fmt::format("  {}", element.raw()));
  }
}

class ShowState final : public Action {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("FILE", "FILE", path_, "A replay; - is standard input").required = true;
    at_.declare(arguments, "--at", "A tick or a game time (default: the last tick)");
    arguments.text("--field", "PATH", field_,
                   "Show one field over time, such as 'workers[id=3].x'");
    from_.declare(arguments, "--from", "With --field: the first tick, or game time");
    to_.declare(arguments, "--to", "With --field: the last one");
    arguments.text("--save", "FILE", saved_.path, "Write it as a saved game, for `record --start`")
        .isOutput = true;
    arguments.flag("--force", saved_.write.overwrite, "Replace a saved game that exists");
    arguments.flag("--stored", trustsFile_,
                   "Trust the file's history and keyframes, and do not play from the start");
    model_.declare(arguments);
    input_.declare(arguments);
    input_.declareFollow(arguments);
  }

  Exit run(Context& context) override {
    if (field_.empty() && (from_.isGiven() || to_.isGiven())) {
      throw Error(ErrorCode::BadInput,
                  "--from and --to are for a field; add --field PATH, or use --at");
    }
    if (!field_.empty() &&
        (!saved_.path.empty() || (at_.isGiven() && (from_.isGiven() || to_.isGiven())))) {
      throw Error(ErrorCode::BadInput,
                  "--field goes with either --at, or --from and --to, and not with --save");
    }
    return context.onInput(path_, [&] {
      if (!saved_.path.empty()) saved_.prepare(context);
      const auto reader = input_.openSeekable(context, path_);
      factory_ = model_.finder(context).find(reader->header());
      const Exit status =
          field_.empty() ? showState(context, *reader) : showField(context, *reader);
      return worse(status,
                   context.noteIfIncomplete(reader->name(), skipToEnding(*reader).complete));
    });
  }

 private:
  [[nodiscard]] bool playsFromStart(const RecordReader& reader) const {
    return factory_ && !trustsFile_ && !reader.header().startUnknown;
  }

  Exit showState(Context& context, RecordReader& reader) {
    const Tick first = reader.header().firstTick;
    const Tick end = first + reader.tickCount().value_or(0);
    const Tick tick = at_.tickIn(reader).value_or(end - 1);
    if (tick < first - 1 || tick >= end) throw outsideReplay(reader.name(), tick, first, end);
    const auto [state, origin] =
        playsFromStart(reader) ? playedState(reader, tick) : trustedState(reader, tick);
    if (!state.confirmed && tick >= first && !origin.firstDivergentTick)
      context.console.note(reader.name() + ": no recorded hash confirms this state");
    if (!saved_.path.empty()) {
      requireReproduced(reader);
      save(reader.header(), tick, state);
    }
    if (saved_.path.empty() || context.json) print(context, tick, state, origin);
    return statusOf(context, reader);
  }

  Exit showField(Context& context, RecordReader& reader) {
    const Tick first = reader.header().firstTick;
    const Tick end = first + reader.tickCount().value_or(0);
    const Tick from = std::max((at_.isGiven() ? at_ : from_).tickIn(reader).value_or(first), first);
    const Tick to = std::min((at_.isGiven() ? at_ : to_).tickIn(reader).value_or(end), end - 1);
    if (from >= end) throw outsideReplay(reader.name(), from, first, end);
    if (to < from)
      throw Error(ErrorCode::OutOfRange, reader.name(),
                  "the range holds none of its ticks; check --from and --to");

    FieldPrinter printer(context, path_, field_);
    const auto printAs = [&](const Origin& origin) -> OnView {
      return [&, origin](Tick tick, TypedValue view) {
        printer.add(tick, fieldAt(view, field_), origin);
      };
    };
    if (playsFromStart(reader)) {
      const auto model = factory_->create();
      const Schema schema = model->info().stateSchema;
      agreement_ = playFromStart(reader, from, to, *model, model_.playback,
                                 [&](Tick tick, const Agreement& soFar) {
                                   printAs({Origin::Kind::Game, soFar.firstDivergentTick})(
                                       tick, {schema, State{.ownView = viewOf(*model)}.view()});
                                 });
    } else if (const Tick rest = forEachStoredView(reader, from, to, printAs({})); rest <= to) {
      if (!factory_) {
        throw Error(ErrorCode::Incompatible, reader.name(),
                    fmt::format("tick {} has no history, and its model is not built in; name "
                                "the game with --model",
                                rest.value));
      }
      forEachSimulatedView(reader, rest, to, *factory_->create(), model_.playback,
                           printAs({Origin::Kind::Seek}));
    }
    printer.finish();
    return statusOf(context, reader);
  }

  std::pair<State, Origin> playedState(RecordReader& reader, Tick tick) {
    const auto model = factory_->create();
    State state;
    agreement_ = playFromStart(reader, tick, tick, *model, model_.playback,
                               [&](Tick, const Agreement&) { state = stateOf(*model); });
    state.confirmed = agreement_.lastAgreeingTick >= tick;
    return {std::move(state), Origin{Origin::Kind::Game, agreement_.firstDivergentTick}};
  }

  std::pair<State, Origin> trustedState(RecordReader& reader, Tick tick) const {
    const bool canPlay = factory_ && !reader.header().startUnknown;
    std::optional<State> stored = storedState(reader, tick);
    // History holds views, and no save.
    if (stored && (stored->save || saved_.path.empty() || !canPlay))
      return {std::move(*stored), Origin()};
    if (canPlay) {
      return {simulateState(reader, tick, *factory_->create(), model_.playback),
              {Origin::Kind::Seek}};
    }
    const auto keyframe = reader.keyframeAtOrBefore(tick);
    throw Error(ErrorCode::Incompatible, reader.name(),
                fmt::format("tick {} has no keyframe or history, and {}{}", tick.value,
                            factory_ ? "the start is unknown; use the replay that it was cut from"
                                     : "its model is not built in; name the game with --model",
                            keyframe ? fmt::format(", or ask for tick {}", keyframe->value) : ""));
  }

  /// Throws Error (Diverged) if there is a model, and it has not given the replay's own state.
  void requireReproduced(const RecordReader& reader) const {
    if (factory_ && !trustsFile_ && reader.header().startUnknown) {
      throw Error(ErrorCode::Diverged, reader.name(),
                  "its start is unknown, so the game cannot reproduce this state; use the "
                  "replay that it was cut from, or pass --stored to trust the file");
    }
    try {
      requireAgreement(reader.name(), agreement_);
    } catch (const Error& error) {
      throw error.followedBy("; --stored shows what the file holds");
    }
  }

  /// The state has been printed by now, so --json must get no second object with the error.
  Exit statusOf(Context& context, const RecordReader& reader) const {
    const std::optional<Error> error = errorFrom([&] { requireReproduced(reader); });
    if (error) context.console.error(error->message());
    return error ? Exit::Failed : Exit::Fine;
  }

  void print(Context& context, Tick tick, const State& state, const Origin& origin) const {
    const bool isOpaque = state.schema.encoding() == Schema::Encoding::Raw;
    JsonWriter fields;
    if (!isOpaque) writeValue(fields, state.schema, state.view(), JsonStyle::Filled);
    if (!context.json) {
      context.console.line(
          fmt::format("tick {}, hash {}, {}", tick.value,
                      state.hash.empty() ? "unknown" : toHex(state.hash), origin.describe()),
          Tone::Heading);
      isOpaque ? printBytes(context.console, state.view())
               : printFieldByField(context.console, JsonDocument().parse(fields.text()));
      return;
    }
    JsonWriter out;
    out.beginObject().member("file", path_).member("tick", tick).key("hash");
    state.hash.empty() ? out.null() : out.hex(state.hash);
    origin.write(out);
    out.key("state");
    isOpaque ? out.base64(state.save ? *state.save : state.view()) : out.raw(fields.text());
    if (isOpaque && state.ownView) out.key("ram").base64(*state.ownView);
    context.console.json(out.endObject());
  }

  void save(const Header& header, Tick tick, const State& state) const {
    if (!state.save)
      throw Error(ErrorCode::Unsupported,
                  "there is no save that the game could resume from exactly; name a game that has "
                  "one with --model");
    saved_.create(savedGame(header, tick, *state.save), 0)->finish({});
  }

  std::string path_;
  std::string field_;
  Moment from_;
  Moment to_;
  Moment at_;
  OutputOptions saved_;
  ModelOptions model_;
  InputOptions input_;
  bool trustsFile_ = false;

  std::optional<ModelFactory> factory_;
  Agreement agreement_;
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
