#include "sim/model_stepper.h"

#include <utility>

#include "core/error_from.h"
#include "os/stacks.h"
#include "sim/states.h"

namespace replay {

ModelStepper::ModelStepper(const Header& header, Parts parts)
    : options_(parts.options),
      name_(parts.name),
      output_(parts.output),
      writer_(parts.writer),
      tick_(parts.tick),
      crashes_(parts.crashes) {
  if (options_.keepLastTicks > 0 && (options_.createTwin || options_.fork))
    loadCheck_.emplace(header, options_);
}

void ModelStepper::prepare(Model& model) {
  if (options_.keyframeInterval == 0 && options_.keepLastTicks == 0) return;
  // A game that fails here fails again at a keyframe, where that is reported.
  errorFrom([&] {
    Keyframe spare = keyframeOf(model).value_or(Keyframe());
    prepareSpare(spare.save, spare.save.size());
    if (spare.view) prepareSpare(*spare.view, spare.view->size());
    output_.keepSpare(std::move(spare));
  });
}

void ModelStepper::beforeStep() {
  if (!isCutShort_) return;
  withholdStates("an exception cut a tick short");
  writer_.keepAllPlays();
  if (loadCheck_) loadCheck_->missTick();
}

const StepOutput& ModelStepper::step(Model& model, const StepInput& input) {
  isStepped_ = isCutShort_ = true;
  try {
    os::callGame([&] { model.step(input, stepOutput_); });
  } catch (...) {
    crashes_.noteCaught(os::thrownStack());
    throw;
  }
  if (!stepOutput_.brokenInvariant.empty()) writer_.keepAllPlays();
  takeNotes();
  const std::optional<Error> error = takeState(model, false);
  if (loadCheck_ && !output_.hasStopped()) checkLoad(model, input.sources);
  if (error) output_.fail(*error);
  return stepOutput_;
}

void ModelStepper::rewind(Tick next) {
  isCutShort_ = false;
  if (next <= statesWithheldAt_) statesResumeAt_ = statesWithheldAt_ = {INT64_MIN};
  if (loadCheck_) loadCheck_->rewind(next);
}

/// A later hash would let the replay pass, though the current tick went unchecked. A flight
/// recorder goes on from a new save once its file can no longer hold that tick.
void ModelStepper::withholdStates(const Message& cause) {
  const Tick tick = tick_.play().tick;
  const std::int64_t span = options_.keepLastTicks;
  if (tick >= statesResumeAt_) statesWithheldAt_ = tick;
  statesResumeAt_ = span > 0 ? tick + 2 * span + 1 : Tick{INT64_MAX};
  isCutShort_ = false;
  const Error loss(ErrorCode::BadInput, "the replay's hashes stop here: " + cause);
  output_.noteForPlay(tick, loss.at(tick).in(name_));
}

/// Stores the rejections and markers of the step that has just ended.
void ModelStepper::takeNotes() try {
  for (const Rejection& each : stepOutput_.rejections) tick_.reject(each.command, each.reason);
  for (const std::string& marker : stepOutput_.markers) tick_.mark({marker, true});
  isCutShort_ = false;
} catch (const Error& failure) {
  if (options_.throwsOnFailure) throw;
  withholdStates(failure.problem().cause);
}

std::optional<Error> ModelStepper::takeState(Model& model, bool isLast) try {
  if (isCutShort_ || tick_.play().tick < statesResumeAt_ || output_.hasStopped())
    return std::nullopt;
  isCutShort_ = true;
  std::optional<Error> error = takeDueState(model, isLast);
  isCutShort_ = false;
  return error;
} catch (const Error& failure) {
  withholdStates(failure.message());
  writer_.keepAllPlays();
  if (!options_.throwsOnFailure) return std::nullopt;
  crashes_.noteCaught();
  throw;
} catch (...) {
  crashes_.noteCaught();
  throw;
}

std::optional<Error> ModelStepper::takeDueState(Model& model, bool isLast) {
  const PlayedTick& play = tick_.play();
  const bool keyframeDue = isLast || tick_.wantsKeyframe(options_.keyframeInterval);
  if (keyframeDue || tick_.isDue(options_.hashInterval)) takeHashes(model);
  const bool keepsView = options_.recentStateTicks > 0 && !isLast;
  const bool takesDescribed = writer_.takesDescribedView() && !isLast;
  std::optional<Bytes> view =
      takesDescribed || (keepsView && play.hash) ? model.describedState() : std::nullopt;
  const bool isForHistory = (view && takesDescribed) || (options_.history == true && !isLast);
  std::optional<Error> error;
  if (keyframeDue && !play.keyframe) {
    view.reset();
    error = takeKeyframe(model);
  }
  if (isForHistory || keepsView) {
    const ViewSource source = isForHistory ? ViewSource::Step : ViewSource::None;
    if (std::optional<Error> viewError = takeView(model, view, source)) return viewError;
  }
  return error;
}

void ModelStepper::takeHashes(Model& model) {
  tick_.setHash(gameHash(model.hash()));
  if (std::exchange(hasChannelHashes_, true)) return;
  for (const ChannelHash& hash : stepOutput_.hashes) tick_.addHash(hash.channel, hash.value, true);
}

/// `view` is set if it is at hand already.
std::optional<Error> ModelStepper::takeView(Model& model, std::optional<Bytes> view,
                                            ViewSource source) {
  const std::optional<Keyframe>& keyframe = tick_.play().keyframe;
  if (!view) view = keyframe ? keyframe->viewOrSave() : viewOf(model, spareView_);
  const auto add = [&] { tick_.setView(source, *view); };
  if (view) return errorFrom(std::cref(add));
  return Error(ErrorCode::Unsupported, name_,
               "the game has neither a view nor a save, so it can have no history; give it one");
}

/// Gives the current tick a keyframe. If the state is too large, returns the error instead of
/// throwing it.
std::optional<Error> ModelStepper::takeKeyframe(Model& model) try {
  Keyframe spare = fillsSpare_ ? output_.takeSpare() : Keyframe();
  const Bytes room(spare.save.data(), spare.save.capacity());
  std::optional<Keyframe> keyframe = keyframeOf(model, std::move(spare));
  if (!keyframe) return std::nullopt;
  const Buffer& save = keyframe->save;
  if (!save.empty() && save.size() <= room.size() && save.data() != room.data())
    fillsSpare_ = false;
  tick_.setKeyframe(std::move(*keyframe));
  return std::nullopt;
} catch (const Error& error) {
  if (error.code() != ErrorCode::Limit) throw;
  return error;
}

void ModelStepper::checkLoad(Model& model, std::span<const std::string> sources) {
  const std::optional<Error> error =
      errorFrom([&] { loadCheck_->afterStep(model, tick_.play().record(), stepOutput_, sources); });
  if (error) writer_.stop(*tick_.close(), error->in(name_));
}

}  // namespace replay
