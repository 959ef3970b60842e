#include "ops/state.h"

#include <fmt/format.h>

#include "container/clip_start.h"
#include "container/history_spans.h"
#include "container/tick_range.h"
#include "convert/formats.h"
#include "core/error_from.h"
#include "core/field_path.h"
#include "core/text.h"
#include "edit/filter_reader.h"
#include "sim/comparison.h"
#include "sim/states.h"

namespace replay {
namespace {

class StateFinder {
  using enum StateOrigin::Kind;

 public:
  StateFinder(RecordReader& replay, const StateRequest& request, const ModelFinder& models)
      : replay_(replay), request_(request), game_(models.find(replay.header())) {}

  StateResult run() {
    request_.field.empty() ? findWholeState() : followField();
    result_.notReproduced = errorFrom([&] {
      if (game_ && !request_.trustsFile && !canPlay_) {
        throw Error(ErrorCode::Diverged, replay_.name(),
                    "its start is unknown, so the game cannot reproduce this state; use the "
                    "replay that it was cut from");
      }
      requireAgreement(replay_.name(), agreement_);
    });
    if (!request_.savePath.empty() && result_.state && !result_.notReproduced) save(*result_.state);
    return std::move(result_);
  }

 private:
  void findWholeState() {
    const Tick tick = result_.tick = request_.at.tickIn(replay_).value_or(end_ - 1);
    if (tick < first_ - 1 || tick >= end_) throw outsideReplay(replay_.name(), tick, first_, end_);
    State& state = result_.state.emplace();
    if (canPlay_ && !request_.trustsFile) {
      playFromStart(tick, tick, [&](Tick /*same*/, Model& model) { state = stateOf(model); });
      state.confirmed = agreement_.lastAgreeingTick >= tick;
      result_.origin = {Game, agreement_.firstDivergentTick};
    } else {
      state = trustedState(tick);
    }
    result_.isUnconfirmed = !state.confirmed && tick >= first_ && !agreement_.firstDivergentTick;
  }

  State trustedState(Tick tick) {
    std::optional<State> stored = storedState(replay_, tick);
    // History holds views, and no save.
    if (stored && (stored->save || request_.savePath.empty() || !canPlay_))
      return std::move(*stored);
    if (game_ && canPlay_) {
      result_.origin = {Seek};
      return simulateState(replay_, tick, *game_->create(), request_.playback);
    }
    const auto keyframe = replay_.keyframeAtOrBefore(tick);
    throw Error(ErrorCode::Incompatible, replay_.name(),
                fmt::format("tick {} has no keyframe or history, and ", tick.value) +
                    (game_ ? "the start is unknown; use the replay that it was cut from"
                           : "its model is not built in; " + Message(Remedy::NameModel)) +
                    (keyframe ? fmt::format(", or ask for tick {}", keyframe->value) : ""));
  }

  void followField() {
    const Tick from = std::max(request_.from.tickIn(replay_).value_or(first_), first_);
    const Tick to = std::min(request_.to.tickIn(replay_).value_or(end_), end_ - 1);
    if (from >= end_) throw outsideReplay(replay_.name(), from, first_, end_);
    if (to < from) {
      throw Error(ErrorCode::OutOfRange, replay_.name(),
                  fmt::format("the range holds none of its ticks; choose from {} to {}",
                              first_.value, end_.value - 1));
    }
    firstSample_ = nextSample_ = from;
    if (canPlay_ && !request_.trustsFile) {
      playFromStart(from, to, [&](Tick tick, Model& model) {
        sample(tick, played(tick, model).field, {Game, agreement_.firstDivergentTick});
      });
    } else if (const Tick rest = sampleHistory(from, to); rest <= to) {
      sampleAfterSeek(rest, to);
    }
    if (nextSample_ > firstSample_) return;
    throw Error(ErrorCode::BadInput, replay_.name(),
                fmt::format("the state has no field {} in these ticks; `replay state` shows those "
                            "that it has",
                            request_.field));
  }

  /// Returns the first tick that has no history.
  Tick sampleHistory(Tick tick, Tick to) {
    ViewTracker views;
    for (const TickRecord* record = trackUpTo(replay_, tick, views);
         record != nullptr && tick <= to; ++tick) {
      const std::optional<Bytes> view = viewIn(views, replay_);
      if (!view) break;
      sample(tick, fieldInStored(*view), {File});
      if ((record = replay_.next()) != nullptr) views.add(*record);
    }
    return tick;
  }

  /// Names the stretch of history that follows `tick`, or else the last. Empty if there is none.
  std::string offerOfHistoryNear(Tick tick) {
    HistorySpans spans;
    errorFrom([&] {
      for (RecordReader& all = rewound(replay_); const TickRecord* record = all.next();)
        spans.add(*record);
    });
    if (spans.empty()) return {};
    const auto& all = spans.all();
    const auto span = std::find_if(all.begin(), all.end() - 1,
                                   [&](const auto& each) { return each.from > tick; });
    return fmt::format(", or ask for ticks {} to {}, which have history", span->from.value,
                       span->stop.value_or(end_).value - 1);
  }

  void sampleAfterSeek(Tick from, Tick to) {
    if (!game_) {
      throw Error(
          ErrorCode::Incompatible, replay_.name(),
          fmt::format("tick {} has no history, and its model is not built in; ", from.value) +
              Message(Remedy::NameModel) + offerOfHistoryNear(from));
    }
    const auto model = game_->create();
    Playback playback(rewound(replay_), *model, request_.playback);
    playback.seek(from);
    do {
      requireAgreement(replay_.name(), playback.agreement());
      sample(playback.tick(), played(playback.tick(), *model).field, {Seek});
    } while (playback.tick() < to && playback.step() != nullptr);
    confirmState(replay_.name(), playback);
  }

  /// The model's state, and the field in it. The game is asked once in a tick.
  struct Played {
    Tick tick;
    Bytes view;
    std::optional<std::string> field;
  };
  const Played& played(Tick tick, Model& model) {
    if (played_ && played_->tick == tick) return *played_;
    if (!gameSchema_) gameSchema_ = model.info().stateSchema;
    // The state that was just hashed costs nothing, and another process sends only its changes.
    std::optional<Bytes> view =
        agreement_.lastAgreeingTick == tick ? model.describedState() : std::nullopt;
    if (!view) view = viewOf(model, spare_);
    if (!view) throw noStateToShow();
    return played_.emplace(Played{tick, *view, gameField_.valueIn({*gameSchema_, *view})});
  }

  std::optional<std::string> fieldInStored(Bytes view) {
    return storedField_.valueIn({replay_.header().model.stateSchema, view});
  }

  void sample(Tick tick, std::optional<std::string> json, const StateOrigin& origin) {
    // The ticks before the field first appears are held back, since its path may be mistyped.
    if (!json && nextSample_ == firstSample_) return;
    for (; nextSample_ < tick; ++nextSample_) {
      const bool hadDiverged = origin.firstDivergentTick <= nextSample_;
      request_.onSample({nextSample_, {}, hadDiverged ? origin : StateOrigin{origin.kind}});
    }
    ++nextSample_;
    request_.onSample({tick, std::move(json), origin});
  }

  /// Plays from the start, so that no state comes from the file, and calls `onTick` while the game
  /// is at each tick from `from` to `to`. It compares the hashes and keyframes on the way, the
  /// history of those ticks, and the next hash if `to` has none. A divergence does not stop it.
  void playFromStart(Tick from, Tick to, const std::function<void(Tick, Model&)>& onTick) {
    const auto model = game_.value().create();
    Playback playback(rewound(replay_), *model, request_.playback);
    const auto stillAgrees = [&] {
      if (!agreement_.firstDivergentTick) agreement_ = playback.agreement();
      return !agreement_.firstDivergentTick;
    };
    ViewTracker views;
    if (playback.tick() >= from) onTick(playback.tick(), *model);
    while (playback.tick() < to) {
      const TickRecord* record = playback.stepToward(from);
      if (record == nullptr) break;
      views.add(*record);
      // A model in another process can show its state only from `from` on, and at a keyframe.
      const bool isShown = record->tick >= from;
      if (stillAgrees() &&
          differsFrom(*record, isShown ? viewIn(views, replay_) : std::nullopt, *model, to)) {
        agreement_.firstDivergentTick = record->tick;
        agreement_.cause = "the state is not the one that the replay stores";
      }
      if (isShown) onTick(record->tick, *model);
    }
    while (stillAgrees() && agreement_.lastAgreeingTick < to && playback.step() != nullptr) {
    }
  }

  /// Whether the model's state is not the one that the tick's keyframe, or else `view`, holds.
  bool differsFrom(const TickRecord& record, std::optional<Bytes> view, Model& model, Tick last) {
    if (view && record.keyframe == nullptr && record.tick != last &&
        isFieldConfirmed(record.tick, *view, model))
      return false;
    const Schema& schema = replay_.header().model.stateSchema;
    const auto fields = record.keyframe != nullptr
                            ? compareWithKeyframe(*record.keyframe, schema, model, spare_)
                        : view ? compareWithView(*view, schema, model, spare_)
                               : std::nullopt;
    return fields && !fields->empty();
  }

  /// Whether the history has the game's field, and the rest of the state needs no comparison.
  bool isFieldConfirmed(Tick tick, Bytes stored, Model& model) {
    const Played& game = played(tick, model);
    if (asText(game.view) == asText(stored)) return true;
    bool isSame = false;
    if (agreement_.lastAgreeingTick == tick)
      errorFrom([&] { isSame = fieldInStored(stored) == game.field; });
    return isSame;
  }

  void save(const State& state) const {
    if (!state.save) {
      throw Error(ErrorCode::Unsupported,
                  "there is no save that the game could resume from exactly; " +
                      (!game_ ? "if it has one, " + Message(Remedy::NameModel)
                       : game_->create()->loadsExactly()
                           ? "give the game a save"
                           : "the game says that its load is inexact, so make that exact"));
    }
    WriteOptions write = request_.write;
    write.tickCount = 0;
    // A saved game may have any name, such as noon.sav.
    if (write.format.empty() && formatOfPath(request_.savePath) == nullptr) write.format = "rply";
    createReplay(request_.savePath, savedGame(replay_.header(), result_.tick, *state.save), write)
        ->finish({});
  }

  RecordReader& replay_;
  const StateRequest& request_;
  const std::optional<ModelFactory> game_;
  const bool canPlay_ = game_ && !replay_.header().startUnknown;
  const Tick first_ = replay_.header().firstTick;
  const Tick end_ = first_ + replay_.tickCount().value_or(0);
  Agreement agreement_;  // Of the play from the start, up to its first difference.
  std::optional<Schema> gameSchema_;
  FieldPath gameField_{request_.field};
  FieldPath storedField_{request_.field};
  Buffer spare_;
  std::optional<Played> played_;
  Tick firstSample_;
  Tick nextSample_;
  StateResult result_;
};

void listOrigin(Members& members, const StateOrigin& origin) {
  constexpr std::array names = {"game", "seek", "file"};
  members.add("origin", std::string_view(names[static_cast<std::size_t>(origin.kind)]));
  members.addIfSet("firstDivergentTick", origin.firstDivergentTick);
}

}  // namespace

StateResult findState(RecordReader& replay, const StateRequest& request,
                      const ModelFinder& models) {
  return StateFinder(replay, request, models).run();
}

void listMembers(Members& members, const FieldSample& sample) {
  std::string json = sample.json.value_or("null");
  listOrigin(members.add("tick", sample.tick).addJson("value", json), sample.origin);
}

void listMembers(Members& members, const StateResult& result) {
  const State& state = result.state.value();
  members.add("tick", result.tick);
  members.add("hash", state.hash.empty() ? std::nullopt : std::optional(toHex(state.hash)));
  listOrigin(members, result.origin);
  if (std::optional<std::string> fields = state.fieldsAsJson()) {
    members.addJson("state", *fields);
    return;
  }
  members.add("state", toBase64(state.save ? *state.save : state.view()));
  if (state.ownView) members.add("ram", toBase64(*state.ownView));
}

}  // namespace replay
