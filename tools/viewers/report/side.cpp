#include "report/side.h"

#include <fmt/format.h>

#include "container/history.h"
#include "core/error_from.h"
#include "core/picture_json.h"
#include "edit/filter_reader.h"
#include "report/machine_paths.h"
#include "report/packing.h"
#include "report/picture_track.h"
#include "report/rejections.h"
#include "report/state_track.h"
#include "sim/states.h"

namespace replay::report {
namespace {

struct Pass {
  bool draws = true;
  /// Whether it loads keyframes to pass over the ticks between samples that are far apart.
  bool skips = false;
};

/// Goes through a replay once. It takes each state from the history, or else from the model, or
/// else from a keyframe.
class SideSampler {
 public:
  SideSampler(const Side& side, Build* build, const Finding& finding, std::size_t budget, Pass pass)
      : side_(side),
        replay_(*side.replay),
        build_(build),
        finding_(finding),
        budget_(budget),
        first_(replay_.header().firstTick),
        last_(first_ + replay_.tickCount().value_or(0) - 1),
        states_(Sampling(first_, last_, finding.ticks()), finding.paths()),
        pictures_(Sampling(first_, last_, finding.ticks()), budget / 2),
        draws_(pass.draws),
        skips_(pass.skips) {
    replay_.seek(first_);
    if (build_ != nullptr) startModel();
    for (Tick tick = first_; tick <= last_; ++tick) {
      if (errorFrom([&] { tick = skipFrom(tick); })) {
        dropModel();
        break;
      }
      const TickRecord* record = advanceTo(tick);
      if (record == nullptr) break;
      if (!hasSkipped_) history_.add(*record);
      const bool isAtKeyframe = countsAsKeyframe(*record);
      const bool wantsState = states_.sampling.wants(tick, isAtKeyframe);
      const bool wantsPicture = draws_ && pictures_.sampling.wants(tick, isAtKeyframe);
      if ((wantsState || wantsPicture) && isUnconfirmed(tick)) {
        reproducedUpTo_ = tick - 1;
        break;
      }
      if (wantsState) takeState(*record);
      if (wantsPicture) takePicture(*record);
    }
    if (playback_ && !hasSkipped_ && playback_->agreement().hashesChecked == 0 && last_ >= first_) {
      notes_.emplace_back("No hash in the replay confirms that the game went this way.");
    }
  }

  /// The last tick that the model played as it was recorded.
  [[nodiscard]] Tick reproducedUpTo() const { return reproducedUpTo_; }
  [[nodiscard]] bool reproducedAll() const { return reproducedUpTo_ >= last_; }

  [[nodiscard]] bool hasSkipped() const { return hasSkipped_; }

  /// Whether it drew, and then left the recording before the finding says that it should.
  [[nodiscard]] bool drawingMayHaveChangedGame() const {
    return hasDrawn_ && divergedAt_ && (!finding_.tick || *divergedAt_ < *finding_.tick);
  }
  [[nodiscard]] const Message& drawNote() const { return drawNote_; }
  void blameDrawing() {
    drawNote_ =
        "There are no pictures, because the game's draw call changes its state. Make that call "
        "only read the game.";
  }

  void write(JsonWriter& out) {
    out.beginObject().member("label", side_.label);
    const std::size_t start = out.text().size();
    pictures_.write(out.key("pictures"));
    const std::size_t used = std::min(out.text().size() - start, budget_);
    if (!states_.write(out.key("states"), budget_ - used))
      notes_.emplace_back("Even one state is too large for the page; `replay state` prints it.");
    const bool isNews =
        !side_.showsRecording || (!finding_.labels && rejections_.differFromRecorded());
    (isNews ? rejections_ : RejectionCounts()).write(out.key("rejections"));
    const auto shown = [&](const Message& note) {
      return clipped(withoutMachinePaths(side_.asShown(note)), 1000);
    };
    out.member("drawNote", shown(drawNote_)).key("notes").beginArray();
    for (const Message& note : notes_) out.value(shown(note));
    out.endArray().endObject();
  }

 private:
  /// A side that plays, and is compared with no other, has no use for the ticks of keyframes.
  [[nodiscard]] bool countsAsKeyframe(const TickRecord& record) const {
    return record.keyframe != nullptr && (!playback_ || finding_.labels);
  }

  /// Nothing has shown that the game's load is exact, so after one only the tick's own hash does.
  [[nodiscard]] bool isUnconfirmed(Tick tick) const {
    return hasSkipped_ && playback_ && playback_->agreement().lastAgreeingTick != tick;
  }

  void startModel() {
    const std::optional<Error> error = errorFrom([&] {
      if (!build_->model) build_->model = build_->factory.create();
      playback_.emplace(rewound(replay_), *build_->model, side_.playback);
      stateSchema_ = build_->model->info().stateSchema;
    });
    if (!error) return;
    notes_.push_back("The game could not play the replay: " + error->message() + ".");
    dropModel();
  }

  void dropModel() {
    playback_.reset();
    build_->model.reset();
  }

  [[nodiscard]] Tick nextWanted(Tick tick) const {
    const Tick next = states_.sampling.nextWanted(tick);
    return draws_ ? std::min(next, pictures_.sampling.nextWanted(tick)) : next;
  }

  /// Returns the tick to play next, which is `tick` unless it has loaded a later keyframe.
  Tick skipFrom(Tick tick) {
    // Loading a state costs about as much as playing this many ticks.
    constexpr std::int64_t leastSkipped = 200;
    if (!skips_ || !playback_) return tick;
    // A game that has not drawn so far most likely never does.
    const Tick wanted = hasDrawn_ ? nextWanted(tick) : states_.sampling.nextWanted(tick);
    if (wanted - tick < leastSkipped) return tick;
    const std::optional<Tick> keyframe = replay_.keyframeAtOrBefore(wanted - 1);
    if (!keyframe || *keyframe - tick < leastSkipped) return tick;
    hasSkipped_ = true;
    history_ = {};
    playback_->seek(*keyframe);
    // A game that cannot load has played its way there, perhaps from the very start.
    skips_ = playback_->agreement().hashesChecked <= 1;
    return *keyframe + 1;
  }

  const TickRecord* advanceTo(Tick tick) {
    if (playback_) {
      if (const TickRecord* record = stepModelTo(tick)) return record;
      // The reader has run ahead of a model that takes its ticks in batches.
      replay_.seek(tick);
    }
    return replay_.next();
  }

  /// Returns null if the model goes no further.
  const TickRecord* stepModelTo(Tick tick) {
    if (finding_.endsGame && tick == finding_.tick) {
      playback_.reset();
      return nullptr;
    }
    const TickRecord* record = nullptr;
    if (const std::optional<Error> error = errorFrom([&] { record = step(tick); })) {
      notes_.push_back(fmt::format("The game failed at tick {}: ", tick.value) + error->message() +
                       ".");
      dropModel();
      return nullptr;
    }
    if (record != nullptr) rejections_.add(*record, playback_->output());
    const Agreement& agreement = playback_->agreement();
    divergedAt_ = agreement.firstDivergentTick;
    if (!divergedAt_) {
      reproducedUpTo_ = tick;
    } else if (side_.showsRecording) {
      stopAtDivergence(agreement);
      return nullptr;
    }
    return record;
  }

  const TickRecord* step(Tick tick) {
    const Tick pause = nextWanted(tick);
    const TickRecord* record = playback_->stepToward(pause);
    // A model that was started again has to catch up.
    while (record != nullptr && record->tick < tick) record = playback_->stepToward(pause);
    return record;
  }

  void stopAtDivergence(const Agreement& agreement) {
    reproducedUpTo_ = agreement.lastAgreeingTick.value_or(first_ - 1);
    states_.sampling.distrustModel(reproducedUpTo_ + 1);
    pictures_.sampling.distrustModel(reproducedUpTo_ + 1);
    notes_.emplace_back(fmt::format(
        "From tick {} on, the game does not reproduce this recording, so only what the file "
        "itself holds is shown.",
        (reproducedUpTo_ + 1).value));
    playback_.reset();
    // This cancels the steps that were sent ahead, so that keyframes can be loaded and drawn.
    if (errorFrom([&] { replay::startModel(*build_->model, replay_.header()); })) dropModel();
  }

  void takeState(const TickRecord& record) {
    const Schema& storedSchema = replay_.header().model.stateSchema;
    const Keyframe* keyframe = side_.showsRecording ? record.keyframe : nullptr;
    const auto add = [&](Origin origin, TypedValue state) {
      const std::size_t forPictures = std::min(pictures_.sampling.expectedBytes(), budget_ / 2);
      states_.add({record.tick, origin, countsAsKeyframe(record)}, state, budget_ - forPictures);
    };
    const std::optional<Error> error = errorFrom([&] {
      if (const auto stored = side_.showsRecording ? history_.viewToParse() : std::nullopt) {
        add(Origin::History, {storedSchema, *stored});
        return;
      }
      const auto view = playback_ && !stateFailed_ ? viewOf(*build_->model, spare_) : std::nullopt;
      if (view && (keyframe == nullptr || std::ranges::equal(*view, keyframe->viewOrSave()))) {
        add(Origin::Model, {stateSchema_, *view});
      } else if (keyframe != nullptr) {
        add(Origin::Keyframe, {storedSchema, keyframe->viewOrSave()});
      }
    });
    if (error && !std::exchange(stateFailed_, true)) {
      notes_.push_back(fmt::format("The state at tick {} could not be read: ", record.tick.value) +
                       error->message() + ".");
    }
  }

  void takePicture(const TickRecord& record) {
    if (build_ == nullptr || !build_->model) return;
    Model& model = *build_->model;
    if (!playback_ && !loadKeyframe(model, record)) return;
    const std::optional<Error> error = errorFrom([&] {
      std::optional<Picture> picture = model.drawPicture();
      if (!picture) return;
      checkPicture(*picture);
      const Origin origin = playback_ ? Origin::Model : Origin::Keyframe;
      pictures_.add({record.tick, origin, countsAsKeyframe(record)}, std::move(*picture));
      hasDrawn_ = true;
    });
    if (error) noteFailedPicture(record.tick, *error);
  }

  void noteFailedPicture(Tick tick, const Error& error) {
    if (drawNote_.empty()) {
      drawNote_ =
          fmt::format("The game's picture of tick {} failed: ", tick.value) + error.message() + ".";
    }
    if (error.code() != ErrorCode::Crashed && error.code() != ErrorCode::Timeout) return;
    // The game's process has ended. A new one can still give the states.
    draws_ = false;
    const bool wasPlaying = playback_.has_value();
    dropModel();
    if (wasPlaying) startModel();
    if (!playback_) replay_.seek(tick + 1);
  }

  /// Gives a model that has stopped playing the recorded state, so that it can draw that.
  bool loadKeyframe(Model& model, const TickRecord& record) const {
    const Keyframe* keyframe = record.keyframe;
    const bool mayDraw = hasDrawn_ || reproducedUpTo_ < first_;
    if (!side_.showsRecording || !mayDraw || keyframe == nullptr || !keyframe->canResume)
      return false;
    bool isLoaded = false;
    return !errorFrom([&] { isLoaded = model.load(keyframe->save); }) && isLoaded;
  }

  const Side& side_;
  RecordReader& replay_;
  Build* build_;
  const Finding& finding_;
  std::size_t budget_;
  Tick first_;
  Tick last_;
  StateTrack states_;
  PictureTrack pictures_;
  RejectionCounts rejections_;
  bool draws_;
  bool skips_;
  bool hasSkipped_ = false;
  std::vector<Message> notes_;

  ViewTracker history_;
  std::optional<Playback> playback_;
  Schema stateSchema_;
  Buffer spare_;
  Tick reproducedUpTo_ = first_ - 1;
  std::optional<Tick> divergedAt_;
  bool stateFailed_ = false;
  bool hasDrawn_ = false;
  Message drawNote_;
};

}  // namespace

Message writeSide(JsonWriter& out, const Side& side, const Finding& finding, std::size_t budget) {
  std::unique_ptr<SideSampler> best;
  for (Build* build : side.builds) {
    const auto sample = [&](Pass pass) {
      return std::make_unique<SideSampler>(side, build, finding, budget, pass);
    };
    // Only a replay that has just been verified is known to go through its keyframes.
    auto sampler = sample({.skips = finding.tone == Finding::Tone::Good && !finding.labels});
    if (sampler->hasSkipped() && !sampler->reproducedAll()) sampler = sample({});
    if (sampler->drawingMayHaveChangedGame()) {
      auto undrawn = sample({.draws = false});
      undrawn->blameDrawing();
      if (undrawn->reproducedUpTo() > sampler->reproducedUpTo()) sampler = std::move(undrawn);
    }
    if (!best || sampler->reproducedUpTo() > best->reproducedUpTo()) best = std::move(sampler);
    if (best->reproducedAll()) break;
  }
  if (!best)
    best = std::make_unique<SideSampler>(side, nullptr, finding, budget, Pass{.draws = false});
  best->write(out);
  return best->drawNote();
}

}  // namespace replay::report
