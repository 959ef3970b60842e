#include "edit/ask_game.h"

#include <algorithm>

#include "core/error_from.h"
#include "core/floats.h"
#include "edit/filter_reader.h"
#include "edit/state_at.h"
#include "sim/comparison.h"

namespace replay {
namespace {

/// The files of one side. The first is the one that is played, and any may hold a state.
using SideFiles = std::vector<RecordReader*>;

class GameQuestion {
 public:
  GameQuestion(PairDiff& diff, Tick tick, std::array<SideFiles, 2> sides, const GameToAsk& game)
      : diff_(diff), tick_(tick), sides_(std::move(sides)), game_(game) {}

  std::optional<Error> ask() {
    for (const std::size_t side : {0, 1}) {
      // A game that cannot play a side at all leaves the question open.
      if (diff_.cause != SplitCause::Setup) errorFrom([&] { tryToReproduce(side); });
    }
    // The same commands cannot give two states, so the game did not see what differs.
    if (diff_.cause == SplitCause::Simulation &&
        diff_.reproduced == std::array{Reproduced::Yes, Reproduced::Yes}) {
      diff_.reproduced = {};
      states_ = {};
    }
    if (diff_.fieldsTick == tick_) return std::nullopt;
    std::optional<Error> whyInexact = errorFrom([&] {
      if (states_[0] && states_[1]) return setFields(tick_, *states_[0], *states_[1]);
      findExactFields(diff_, *sides_[0].front(), *sides_[1].front(), game_.model, game_.otherBuild,
                      game_.playback);
      diff_.fieldsFrom = FieldSource::Model;
    });
    if (whyInexact) errorFrom([&] { useNextKeyframe(); });
    return whyInexact;
  }

 private:
  void tryToReproduce(std::size_t side) {
    std::optional<State>& state = states_.at(side);
    for (RecordReader* file : sides_.at(side)) {
      if (!state) state = storedState(*file, tick_);
    }
    Reproduced& answer = diff_.reproduced.at(side);
    answer = plays(side, game_.playback) ? Reproduced::Yes : Reproduced::No;
    if (answer == Reproduced::Yes || !diff_.extents.at(side).hasRollbacks) return;
    PlaybackOptions asPlayed = game_.playback;
    asPlayed.rollbacks = Rollbacks::AsPlayed;
    if (plays(side, asPlayed)) answer = Reproduced::OnlyAsPlayed;
  }

  /// Whether the game gives this side's states up to the tick. If so, it keeps the last of them.
  bool plays(std::size_t side, const PlaybackOptions& options) {
    RecordReader& file = *sides_.at(side).front();
    const std::unique_ptr<Model> model = game_.model.create();
    Playback playback(rewound(file), *model, options);
    // A fault of the simulation may lie in what no save holds, so that is played from the start.
    if (diff_.cause == SplitCause::Inputs && diff_.lastAgreeingTick >= file.header().firstTick &&
        diff_.lastAgreeingTick)
      playback.seek(*diff_.lastAgreeingTick);
    while (playback.tick() < tick_) {
      if (playback.stepToward(tick_) == nullptr || playback.agreement().firstDivergentTick)
        return false;
    }
    std::optional<State>& state = states_.at(side);
    if (!state) {
      state = stateOf(*model);
      return true;
    }
    Buffer spare;
    const auto fields = compareWithView(state->view(), state->schema, *model, spare);
    return !fields || fields->empty();
  }

  /// The game can give one side's state at any tick, so the other's next keyframe will do.
  void useNextKeyframe() {
    const bool playsFirst = diff_.reproduced[0] == Reproduced::Yes;
    if (!playsFirst && diff_.reproduced[1] != Reproduced::Yes) return;
    RecordReader& played = *sides_.at(playsFirst ? 0 : 1).front();
    RecordReader& stored = *sides_.at(playsFirst ? 1 : 0).front();
    const Tick end = std::min(diff_.extents[0].end(), diff_.extents[1].end());
    stored.seek(tick_);
    while (const TickRecord* record = stored.next()) {
      const Tick tick = record->tick;
      if (tick >= std::min(end, diff_.fieldsTick.value_or(end))) return;
      if (record->keyframe == nullptr) continue;
      const State theirs{.schema = stored.header().model.stateSchema,
                         .ownView = toBuffer(record->keyframe->viewOrSave())};
      const State ours = simulateState(played, tick, *game_.model.create(), game_.playback);
      return playsFirst ? setFields(tick, ours, theirs) : setFields(tick, theirs, ours);
    }
  }

  void setFields(Tick tick, const State& a, const State& b) {
    diff_.fields = explainDifference({a.schema, a.view()}, {b.schema, b.view()});
    diff_.fieldsTick = tick;
    diff_.fieldsFrom = FieldSource::Model;
  }

  PairDiff& diff_;
  Tick tick_;
  std::array<SideFiles, 2> sides_;
  const GameToAsk& game_;
  std::array<std::optional<State>, 2> states_;  // Each side's state at tick_, where it is known.
};

}  // namespace

std::optional<Error> askGame(PairDiff& diff, RecordReader& a, RecordReader& b,
                             const GameToAsk& game) {
  if (!diff.firstStateTick) return std::nullopt;
  return GameQuestion(diff, *diff.firstStateTick, {SideFiles{&a}, SideFiles{&b}}, game).ask();
}

void askGame(MatchDiff& match, std::span<RecordReader* const> readers, const GameToAsk& game) {
  for (Parting& parting : match.partings) {
    if (!parting.firstStateTick) continue;
    const Tick tick = *parting.firstStateTick;
    std::array<SideFiles, 2> sides;
    for (const std::size_t side : {0, 1}) {
      const std::size_t played = parting.files.at(side);
      sides.at(side) = {readers[played]};
      for (const std::size_t other : match.groups[parting.groups.at(side)]) {
        const PeerFile& file = match.files[other];
        if (other != played && !file.isUndecided && file.firstTick <= tick && tick < file.end())
          sides.at(side).push_back(readers[other]);
      }
    }
    parting.whyInexact = GameQuestion(parting, tick, std::move(sides), game).ask();
  }
}

}  // namespace replay
