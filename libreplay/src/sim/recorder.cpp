#include "replay/recorder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "container/record_checks.h"
#include "container/rollbacks.h"
#include "core/error_from.h"
#include "sim/live_sources.h"
#include "sim/load_check.h"
#include "sim/states.h"
#include "sim/system_notes.h"
#include "sim/tick_writer.h"

namespace replay {
namespace {

const RecorderOptions& checked(const RecorderOptions& options) {
  if (options.hashBits < 8 || options.hashBits > 64 || options.hashBits % 8 != 0) {
    throw Error(ErrorCode::BadInput, fmt::format("a hash cannot have {} bits; use a multiple of 8 "
                                                 "up to 64",
                                                 options.hashBits));
  }
  if (options.hashInterval < 0 || options.keyframeInterval < 0 || options.keepLastTicks < 0) {
    throw Error(ErrorCode::BadInput, "an interval is negative; use 0 for none");
  }
  if (options.historyBudget < 0)
    throw Error(ErrorCode::BadInput, "the history's budget is negative; use 0 for no history");
  if (options.rollbackWindow < 0 || options.rollbackWindow > limits::rollbackWindow)
    throw Error(ErrorCode::BadInput, "the rollback window must be from 0 to 4,096 ticks");
  if (options.recentStateTicks < 0 || options.recentStateTicks > limits::ticksPerChunk ||
      options.recentStateBudget < 0) {
    throw Error(
        ErrorCode::BadInput,
        "recent states can be kept for 0 to 2^20 ticks, and their budget cannot be negative");
  }
  return options;
}

/// This library is linked into the game, so the address of its own code finds the game's binary.
Header withSystemNotes(Header header) {
  noteSystem(header, reinterpret_cast<const void*>(&withSystemNotes));
  return header;
}

}  // namespace

/// Collects ticks, and checks each call before it changes anything.
class Recorder::Impl {
 public:
  Impl(std::unique_ptr<Output> stream, os::LiveFile* file, const Header& header,
       const RecorderOptions& options)
      : options_(checked(options)),
        name_(stream->name()),
        output_(std::move(stream), file, options.notesSystem ? withSystemNotes(header) : header,
                options),
        writer_(output_, header, options_),
        sources_(header),
        normalise_(header.model.commandSchema) {
    upcoming_.reset(header.firstTick);
    if (options.keepLastTicks > 0 && (options.createTwin || options.fork)) {
      loadCheck_.emplace(header, options_);
    }
  }

  ~Impl() { writer_.abandon(closeTick(), upcomingRecord(), sources_.all()); }

  SourceId source(std::string_view name) {
    std::optional<SourceId> id = sources_.find(name);
    if (!id) {
      requireUnfinished();
      id = at(upcoming_.tick, [&] { return sources_.add(std::string(name), upcoming_.tick); });
    }
    sources_.keep(*id);
    return *id;
  }

  void add(SourceId source, Bytes payload) {
    addFrom(payload, [&] {
      if (source < sources_.size()) return source;
      throw Error(ErrorCode::BadInput,
                  fmt::format("there is no source {}; get one from source()", source));
    });
  }

  void add(std::string_view source, Bytes payload) {
    addFrom(payload, [&] {
      const std::optional<SourceId> known = sources_.find(source);
      return known ? *known : sources_.add(std::string(source), upcoming_.tick);
    });
  }

  std::span<const Command> beginTick(std::optional<std::uint32_t> microseconds) {
    requireUnfinished();
    at(upcoming_.tick, [&] { checkTickLength(microseconds); });
    requireNonePredicted();
    upcoming_.microseconds = microseconds;
    return writeUpcoming();
  }

  void copy(const TickRecord& record) {
    requireUnfinished();
    if (record.tick != upcoming_.tick || upcoming_.commandCount() != 0 ||
        sources_.size() != sources_.joined().size()) {
      throw Error(ErrorCode::BadInput, name_,
                  fmt::format("tick {} cannot be copied in here; copy ticks in order from {}, "
                              "before adding anything",
                              record.tick.value, upcoming_.tick.value));
    }
    if (!isPredicted(record)) {
      requireNonePredicted();
    } else if (options_.rollbackWindow > 0) {
      throw cannotGoOnFrom(record.tick);
    }
    const std::size_t sourcesBefore = sources_.size();
    try {
      at(record.tick, [&] {
        for (const std::string& name : record.joined) sources_.add(name, record.tick);
        upcomingBudget_ = budgetOf(record);
      });
    } catch (const Error&) {
      sources_.truncate(sourcesBefore);
      throw;
    }
    upcoming_.assign(record);
    writeUpcoming();
    writer_.confirm(record.tick);
    if (!firstCopiedPredicted_ && isPredicted(record)) firstCopiedPredicted_ = record.tick;
    current_.hasCopiedHash = defaultHashOf(record) != nullptr;
  }

  void rewind(Tick tick) {
    requireUnfinished();
    at(tick, [&] { checkRewind(tick); });
    if (isCutShort_) writer_.keepAllPlays();
    const bool takesBack = tick < upcoming_.tick;
    writer_.rewind(takesBack ? closeTick() : nullptr);
    if (!takesBack) return;
    isCutShort_ = false;
    if (tick <= statesWithheldAt_) statesResumeAt_ = statesWithheldAt_ = {INT64_MIN};
    output_.rewind(tick);
    sources_.rewind(tick);
    upcoming_.reset(tick);
    if (loadCheck_) loadCheck_->rewind(tick);
  }

  void confirm(Tick tick) {
    requirePlayed(tick);
    writer_.confirm(tick);
  }

  void reportDesync(Tick tick) {
    requirePlayed(tick);
    writer_.reportDesync(isOpen_ ? &current_ : nullptr, tick);
  }

  void prepare(Model& model) {
    if (options_.keyframeInterval == 0 && options_.keepLastTicks == 0) return;
    // A game that fails here fails again at a keyframe, where that is reported.
    errorFrom([&] {
      Keyframe spare = keyframeOf(model).value_or(Keyframe());
      prepareSpare(spare.save, spare.save.size());
      if (spare.view) prepareSpare(*spare.view, spare.view->size());
      output_.keepSpare(std::move(spare));
    });
  }

  const StepOutput& step(Model& model, std::optional<std::uint32_t> microseconds) {
    if (isCutShort_) {
      withholdStates("an exception cut a tick short");
      writer_.keepAllPlays();
      if (loadCheck_) loadCheck_->missTick();
    }
    const auto commands = beginTick(microseconds);
    isStepped_ = isCutShort_ = true;
    model.step({current_.tick, commands, sources_.joined(), microseconds}, stepOutput_);
    if (!stepOutput_.brokenInvariant.empty()) writer_.keepAllPlays();
    takeNotes();
    const std::optional<Error> error = takeState(model, false);
    if (loadCheck_ && !output_.hasStopped()) checkLoad(model);
    if (error) output_.fail(*error);
    return stepOutput_;
  }

  /// `model` is null in a game with a loop of its own.
  void finish(Model* model) {
    output_.repeatFailure();
    if (output_.isInherited()) return;
    // A finish() that threw may be called again, since the caller cannot tell how far it got.
    if (finishHasReturned_) requireUnfinished();
    if (upcoming_.commandCount() != 0 && !output_.hasStopped()) {
      throw Error(ErrorCode::BadInput, name_,
                  "commands were added after the last tick; record one more for them");
    }
    if (isCutShort_) writer_.keepAllPlays();
    // Only a hash of the predicted ticks can then show that the last final ones were played alike.
    if (writer_.endsUnhashed()) writer_.keepAllPlays();
    const bool takesState = model != nullptr && isOpen_ && writer_.keeps(current_.tick);
    const std::optional<Error> keyframeError = takesState ? takeState(*model, true) : std::nullopt;
    isFinished_ = true;
    writer_.finish(closeTick());
    if (keyframeError) output_.fail(*keyframeError);
    finishHasReturned_ = output_.backlogCause() == nullptr;
  }

  void setHash(std::uint64_t hash) {
    amend([&] { current_.hash = {hash, stepOutput_.hashDigest}; });
  }

  /// A loop of the game's own has no other way to give the game's channels.
  void addHash(std::string_view channel, Bytes value) { addHash(channel, value, !isStepped_); }

  void addHash(std::string_view channel, Bytes value, bool byModel) {
    amend([&] {
      if (channel.empty() || value.empty()) {
        throw Error(ErrorCode::BadInput, "a channel's hash needs a name and a value");
      }
      currentBudget_.add(Hash{channel, value, 0, byModel});
      current_.channels.emplace_back(channel, toBuffer(value), byModel);
    });
  }

  void reject(std::size_t command, std::string reason) {
    amend([&] {
      std::vector<Rejection>& list = current_.rejections;
      const auto place = std::ranges::lower_bound(list, command, {}, &Rejection::command);
      if (command >= current_.commandCount() ||
          (place != list.end() && place->command == command)) {
        throw Error(ErrorCode::BadInput,
                    fmt::format("command {} is not there or is rejected already; count from 0 "
                                "within the tick",
                                command));
      }
      Rejection rejection{static_cast<std::uint32_t>(command), std::move(reason)};
      currentBudget_.add(rejection);
      list.insert(place, std::move(rejection));
    });
  }

  void mark(Marker marker) {
    amend([&] {
      currentBudget_.add(marker);
      current_.markers.push_back(std::move(marker));
    });
  }

  void attach(Attachment attachment) {
    amend([&] {
      currentBudget_.add(attachment);
      current_.attachments.push_back(std::move(attachment));
    });
  }

  void setKeyframe(Keyframe keyframe) {
    amend([&] {
      checkKeyframe(keyframe);
      current_.keyframe = std::move(keyframe);
    });
  }

  void copyKeyframe(std::optional<Bytes> save, std::optional<Bytes> view) {
    amend([&] { checkStateSize(save.value_or(Bytes()).size() + view.value_or(Bytes()).size()); });
    Keyframe keyframe = current_.keyframe ? std::move(*current_.keyframe) : output_.takeSpare();
    current_.keyframe.reset();
    keyframe.canResume = save || !view;
    copyInto(keyframe.save, save.value_or(Bytes()));
    view ? copyInto(keyframe.view ? *keyframe.view : keyframe.view.emplace(), *view)
         : keyframe.view.reset();
    setKeyframe(std::move(keyframe));
  }

  void setView(Bytes view) {
    amend([&] {
      checkStateSize(view.size() + 1);
      writer_.setView(current_, ViewSource::Caller, view);
    });
  }

  void offerView(Bytes view) {
    amend([&] { writer_.setView(current_, ViewSource::Offer, view); });
  }

  [[nodiscard]] bool wantsKeyframe() const {
    return (isDue(options_.keyframeInterval) && !output_.isBusy()) ||
           (isDue(1) && writer_.needsKeyframeAt(current_.tick));
  }
  [[nodiscard]] Tick nextTick() const { return upcoming_.tick; }
  [[nodiscard]] std::span<const std::string> sources() const { return sources_.joined(); }
  [[nodiscard]] std::int64_t ticksLeftOut() const { return writer_.ticksLeftOut(); }
  [[nodiscard]] const RecorderOutput& output() const { return output_; }

 private:
  /// Runs `work`, and puts the file and `tick` before the message of an Error.
  template <typename Work>
  std::invoke_result_t<Work> at(Tick tick, Work work) const try {
    return work();
  } catch (const Error& error) {
    throw error.at(tick).in(name_);
  }

  /// Runs `change`, which adds to the most recent tick. Throws if no tick is open.
  template <typename Change>
  void amend(Change change) {
    if (!isOpen_) {
      requireUnfinished();
      throw Error(ErrorCode::BadInput, name_, "no tick has begun; record one first");
    }
    at(current_.tick, change);
  }

  /// `findSource` is called last, so that a payload which is refused makes no source join.
  void addFrom(Bytes payload, const auto& findSource) {
    requireUnfinished();
    requireNonePredicted();
    at(upcoming_.tick, [&] {
      // The game must be given the very bytes that playback will give it.
      const Bytes normal = normalise_(payload);
      upcomingBudget_.addCommand(normal);
      const SourceId source = findSource();
      sources_.use(source, upcoming_.tick);
      upcoming_.addCommand(source, normal);
    });
  }

  void checkRewind(Tick tick) const {
    std::string problem;
    if (options_.rollbackWindow == 0) {
      problem = "this recorder has no rollback window; give it one when it is opened";
    } else if (tick <= writer_.lastFinal()) {
      problem = fmt::format(
          "the earliest that can is {}; confirm a tick, or report its desync, only once its "
          "commands are all known, and give "
          "the recorder a window of more than {} ticks if the game goes back further",
          writer_.lastFinal().value + 1, options_.rollbackWindow);
    } else if (tick > upcoming_.tick) {
      problem = fmt::format("the game has come only as far as {}", upcoming_.tick.value);
    } else if (upcoming_.commandCount() != 0) {
      problem = fmt::format("commands have been added for tick {}; rewind before adding any",
                            upcoming_.tick.value);
    }
    if (!problem.empty()) throw Error(ErrorCode::BadInput, "it cannot be played again: " + problem);
  }

  [[nodiscard]] Error cannotGoOnFrom(Tick predicted) const {
    return {ErrorCode::BadInput, name_,
            describePredicted(predicted) + "; to go on, copy only the ticks before that one"};
  }

  /// Only a replay's last ticks may be predicted.
  void requireNonePredicted() const {
    if (firstCopiedPredicted_) throw cannotGoOnFrom(*firstCopiedPredicted_);
  }

  void requirePlayed(Tick tick) const {
    requireUnfinished();
    if (tick < upcoming_.tick) return;
    throw Error(ErrorCode::BadInput,
                fmt::format("it cannot be confirmed before it is played, and the next to be played "
                            "is {}; confirm it after its step",
                            upcoming_.tick.value))
        .at(tick)
        .in(name_);
  }

  void requireUnfinished() const {
    output_.repeatFailure();
    if (isFinished_) throw Error(ErrorCode::BadInput, name_, "it is finished; start a new file");
  }

  [[nodiscard]] bool isDue(std::int64_t interval) const {
    return isOpen_ && interval != 0 && upcoming_.tick.value % interval == 0 &&
           !output_.hasStopped();
  }

  [[nodiscard]] bool takesStates() const {
    return !isCutShort_ && current_.tick >= statesResumeAt_ && !output_.hasStopped();
  }

  /// A later hash would let the replay pass, though the current tick went unchecked. A flight
  /// recorder goes on from a new save once its file can no longer hold that tick.
  void withholdStates(const Message& cause) {
    const std::int64_t span = options_.keepLastTicks;
    if (current_.tick >= statesResumeAt_) statesWithheldAt_ = current_.tick;
    statesResumeAt_ = span > 0 ? current_.tick + 2 * span + 1 : Tick{INT64_MAX};
    isCutShort_ = false;
    const Error loss(ErrorCode::BadInput, "the replay's hashes stop here: " + cause);
    output_.noteForPlay(current_.tick, loss.at(current_.tick).in(name_));
  }

  /// Stores the rejections and markers of the step that has just ended.
  void takeNotes() try {
    for (const Rejection& each : stepOutput_.rejections) reject(each.command, each.reason);
    for (const std::string& marker : stepOutput_.markers) mark({marker, true});
    isCutShort_ = false;
  } catch (const Error& failure) {
    if (options_.throwsOnFailure) throw;
    withholdStates(failure.problem().cause);
  }

  /// Stores whichever of the hashes, a keyframe and the history are due. Returns the error that
  /// cost the tick its keyframe or its history.
  std::optional<Error> takeState(Model& model, bool isLast) {
    if (!takesStates()) return std::nullopt;
    std::optional<Error> error;
    isCutShort_ = true;
    try {
      const bool keyframeDue = isLast || wantsKeyframe();
      if (keyframeDue || isDue(options_.hashInterval)) takeHashes(model);
      const bool keepsView = options_.recentStateTicks > 0 && !isLast;
      const bool takesDescribed = writer_.takesDescribedView() && !isLast;
      std::optional<Bytes> view =
          takesDescribed || (keepsView && current_.hash) ? model.describedState() : std::nullopt;
      const bool isForHistory = (view && takesDescribed) || (options_.history == true && !isLast);
      if (keyframeDue && !current_.keyframe) {
        view.reset();
        error = takeKeyframe(model);
      }
      if (isForHistory || keepsView) {
        const ViewSource source = isForHistory ? ViewSource::Step : ViewSource::None;
        if (std::optional<Error> viewError = takeView(model, view, source))
          error = std::move(viewError);
      }
    } catch (const Error& failure) {
      withholdStates(failure.message());
      writer_.keepAllPlays();
      if (options_.throwsOnFailure) throw;
    }
    isCutShort_ = false;
    return error;
  }

  void checkLoad(Model& model) {
    const std::optional<Error> error = errorFrom(
        [&] { loadCheck_->afterStep(model, current_.record(), stepOutput_, sources_.joined()); });
    if (error) writer_.stop(*closeTick(), error->in(name_));
  }

  void takeHashes(Model& model) {
    setHash(model.hash());
    if (std::exchange(hasChannelHashes_, true)) return;
    for (const ChannelHash& hash : stepOutput_.hashes) addHash(hash.channel, hash.value, true);
  }

  /// `view` is set if it is at hand already.
  std::optional<Error> takeView(Model& model, std::optional<Bytes> view, ViewSource source) {
    if (!view)
      view = current_.keyframe ? current_.keyframe->viewOrSave() : viewOf(model, spareView_);
    const auto add = [&] {
      checkStateSize(view->size() + 1);
      writer_.setView(current_, source, *view);
    };
    if (view) return errorFrom([&] { amend(add); });
    return Error(ErrorCode::Unsupported, name_,
                 "the game has neither a view nor a save, so it can "
                 "have no history; give it one");
  }

  /// Gives the current tick a keyframe. If the state is too large, returns the error instead of
  /// throwing it.
  std::optional<Error> takeKeyframe(Model& model) try {
    Keyframe spare = fillsSpare_ ? output_.takeSpare() : Keyframe();
    const Bytes room(spare.save.data(), spare.save.capacity());
    std::optional<Keyframe> keyframe = keyframeOf(model, std::move(spare));
    if (!keyframe) return std::nullopt;
    const Buffer& save = keyframe->save;
    if (!save.empty() && save.size() <= room.size() && save.data() != room.data())
      fillsSpare_ = false;
    setKeyframe(std::move(*keyframe));
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::Limit) throw;
    return error;
  }

  /// Checks all of a record that is to be copied.
  TickBudget budgetOf(const TickRecord& record) {
    TickBudget budget;
    for (const Command& command : record.commands) {
      checkSource(command.source, sources_.size());
      budget.addCommand(normalise_(command.payload));
    }
    checkRecords(record);
    for (const Rejection& each : record.rejections) budget.add(each);
    for (const Hash& each : record.hashes) budget.add(each);
    for (const Marker& each : record.markers) budget.add(each);
    for (const Attachment& each : record.attachments) budget.add(each);
    return budget;
  }

  const TickRecord& upcomingRecord() {
    const std::span<const std::string> due = sources_.dueAt(upcoming_.tick);
    if (!due.empty()) upcoming_.joined.assign(due.begin(), due.end());
    return upcoming_.record();
  }

  std::span<const Command> writeUpcoming() {
    const TickRecord& record = upcomingRecord();
    writer_.begin(closeTick(), record, sources_.all());
    const auto commands = record.commands;
    sources_.admit(record.tick);
    std::swap<TickBuffer>(current_, upcoming_);
    currentBudget_ = std::exchange(upcomingBudget_, {});
    upcoming_.reset(current_.tick + 1);
    isOpen_ = true;
    current_.clearOutcome();
    hasChannelHashes_ = isStepped_ = false;
    stepOutput_.clear();
    return commands;
  }

  /// Returns the most recent tick, to which nothing can be added from now on. Null if none is open.
  PlayedTick* closeTick() { return std::exchange(isOpen_, false) ? &current_ : nullptr; }

  const RecorderOptions options_;
  const std::string name_;
  RecorderOutput output_;
  TickWriter writer_;
  LiveSources sources_;
  Normaliser normalise_;

  TickBuffer upcoming_;
  TickBudget upcomingBudget_;
  PlayedTick current_;  // The most recent tick.
  TickBudget currentBudget_;
  bool isStepped_ = false;  // Whether step() played the tick, and not a loop of the game's own.
  bool hasChannelHashes_ = false;  // Whether those in stepOutput_ have been added.
  Buffer spareView_;
  // A model that has only save() brings new memory each time. Its spare would be freed in the
  // game's thread, which takes longer than a copy.
  bool fillsSpare_ = true;
  StepOutput stepOutput_;
  bool isCutShort_ = false;  // Whether an exception has left step() in the most recent tick.
  Tick statesWithheldAt_{INT64_MIN};
  Tick statesResumeAt_{INT64_MIN};
  std::optional<LoadCheck> loadCheck_;
  std::optional<Tick> firstCopiedPredicted_;

  bool isOpen_ = false;  // Whether current_ can still be added to.
  bool isFinished_ = false;
  bool finishHasReturned_ = false;
};

Recorder::Recorder(const std::string& path, const Header& header, const RecorderOptions& options) {
  auto owned = std::make_unique<os::LiveFile>(path, options.overwrite, options.keepLastTicks > 0);
  os::LiveFile* file = owned.get();
  impl_ = std::make_unique<Impl>(std::move(owned), file, header, options);
}

Recorder::Recorder(std::unique_ptr<Output> output, const Header& header,
                   const RecorderOptions& options)
    : impl_(std::make_unique<Impl>(std::move(output), nullptr, header, options)) {}

Recorder::Recorder(Recorder&&) noexcept = default;
Recorder& Recorder::operator=(Recorder&&) noexcept = default;
Recorder::~Recorder() = default;

SourceId Recorder::source(std::string_view name) { return impl_->source(name); }
void Recorder::add(SourceId source, Bytes payload) { impl_->add(source, payload); }
void Recorder::add(std::string_view source, Bytes payload) { impl_->add(source, payload); }
Tick Recorder::nextTick() const { return impl_->nextTick(); }
std::span<const std::string> Recorder::sources() const { return impl_->sources(); }

const StepOutput& Recorder::step(Model& model, std::optional<std::uint32_t> microseconds) {
  return impl_->step(model, microseconds);
}

std::span<const Command> Recorder::beginTick(std::optional<std::uint32_t> microseconds) {
  return impl_->beginTick(microseconds);
}

void Recorder::reject(std::size_t command, std::string reason) {
  impl_->reject(command, std::move(reason));
}

void Recorder::prepare(Model& model) { impl_->prepare(model); }
void Recorder::finish(Model& model) { impl_->finish(&model); }
void Recorder::finish() { impl_->finish(nullptr); }
void Recorder::setHash(std::uint64_t hash) { impl_->setHash(hash); }
bool Recorder::wantsKeyframe() const { return impl_->wantsKeyframe(); }
void Recorder::setKeyframe(Keyframe keyframe) { impl_->setKeyframe(std::move(keyframe)); }
void Recorder::setView(Bytes view) { impl_->setView(view); }
void Recorder::offerView(Bytes view) { impl_->offerView(view); }
void Recorder::copyKeyframe(std::optional<Bytes> save, std::optional<Bytes> view) {
  impl_->copyKeyframe(save, view);
}
void Recorder::addHash(std::string_view channel, Bytes value) { impl_->addHash(channel, value); }
void Recorder::mark(Marker marker) { impl_->mark(std::move(marker)); }
void Recorder::attach(Attachment attachment) { impl_->attach(std::move(attachment)); }
void Recorder::rewind(Tick tick) { impl_->rewind(tick); }
void Recorder::confirm(Tick tick) { impl_->confirm(tick); }
void Recorder::reportDesync(Tick tick) { impl_->reportDesync(tick); }
std::int64_t Recorder::ticksLeftOut() const { return impl_->ticksLeftOut(); }
void Recorder::copy(const TickRecord& record) { impl_->copy(record); }
const Error* Recorder::failure() const { return impl_->output().failure(); }
const Error* Recorder::backlogCause() const { return impl_->output().backlogCause(); }
std::unique_ptr<Input> Recorder::reopen() const { return impl_->output().reopen(); }

}  // namespace replay
