#include "replay/playback.h"

#include <utility>

#include "container/tick_range.h"
#include "sim/comparison.h"
#include "sim/model_fit.h"
#include "sim/states.h"

namespace replay {

class Playback::Impl {
 public:
  Impl(RecordReader& reader, Model& model, PlaybackOptions options)
      : simulation(reader, model), reader_(reader), options_(std::move(options)) {
    requireSameContent(reader, model, options_);
    simulation.start(options_);
  }

  const TickRecord* step(Tick pauseAt) {
    const TickRecord* record = simulation.step(pauseAt);
    if (record != nullptr) comparison.check(*record, simulation);
    return record;
  }

  void seek(Tick target) {
    const Tick first = reader_.header().firstTick;
    const auto count = reader_.tickCount();
    if (target < first - 1 || (count && target >= first + *count)) {
      throw outsideReplay(reader_.name(), target, first, first + count.value_or(0));
    }
    const bool canPlayOn =
        target >= simulation.tick() && !simulation.isAhead() && !comparison.hasDiverged();
    const auto keyframe = overridesConfig(options_, reader_.header()) ||
                                  !simulation.model().loadsExactly() ||
                                  options_.rollbacks != Rollbacks::None
                              ? std::nullopt
                              : reader_.keyframeAtOrBefore(target);
    if (keyframe && (!canPlayOn || *keyframe > simulation.tick())) {
      if (loadKeyframe(*keyframe) && playTo(target)) return;
      // Keyframes are derived data: the commands may still give the state that they do not.
      restart();
    } else if (!canPlayOn) {
      restart();
    }
    playTo(target);
    requireAgreement(reader_.name(), comparison.agreement());
  }

  Simulation simulation;
  Comparison comparison;

 private:
  void restart() {
    if (!reader_.canSeek()) {
      throw Error(ErrorCode::Unsupported, reader_.name(), "a pipe cannot go back; use a file");
    }
    reader_.seek(reader_.header().firstTick);
    simulation.start(options_);
    comparison = {};
  }

  bool loadKeyframe(Tick at) {
    reader_.seek(at);
    const TickRecord* record = reader_.next();
    if (record == nullptr || record->keyframe == nullptr) return false;
    try {
      if (!simulation.model().load(record->keyframe->save)) return false;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::Crashed || error.code() == ErrorCode::Timeout) throw;
      return false;
    }
    simulation.resumeAt(at);
    comparison = {};
    comparison.checkLoaded(*record, simulation);
    return true;
  }

  /// Returns false if the model diverges from the recording on the way.
  bool playTo(Tick target) {
    while (simulation.tick() < target && !comparison.hasDiverged()) {
      if (step(target) != nullptr) continue;
      throw outsideReplay(reader_.name(), target, reader_.header().firstTick,
                          simulation.tick() + 1);
    }
    return !comparison.hasDiverged();
  }

  RecordReader& reader_;
  PlaybackOptions options_;
};

Playback::Playback(RecordReader& reader, Model& model, PlaybackOptions options)
    : impl_(std::make_unique<Impl>(reader, model, std::move(options))) {}
Playback::Playback(Playback&&) noexcept = default;
Playback& Playback::operator=(Playback&&) noexcept = default;
Playback::~Playback() = default;

const TickRecord* Playback::step() { return impl_->step(tick() + 1); }
const TickRecord* Playback::stepToward(Tick goal) { return impl_->step(goal); }
void Playback::seek(Tick target) { impl_->seek(target); }
Tick Playback::tick() const { return impl_->simulation.tick(); }
const StepOutput& Playback::output() const { return impl_->simulation.output(); }
const Agreement& Playback::agreement() const { return impl_->comparison.agreement(); }

}  // namespace replay
