#include "replay/recorder.h"

#include <fmt/format.h>

#include <utility>

#include "container/rollbacks.h"
#include "core/error_from.h"
#include "sim/live_sources.h"
#include "sim/model_stepper.h"
#include "sim/system_notes.h"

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
        crashes_(output_, options.notesSignals),
        current_(name_, writer_, output_),
        stepper_(header, {options_, name_, output_, writer_, current_, crashes_}),
        sources_(header),
        normalise_(header.model.commandSchema) {
    upcoming_.reset(header.firstTick);
  }

  ~Impl() {
    crashes_.noteIfUnwinding();
    errorFrom([&] { writer_.abandon(current_.close(), upcomingRecord(), sources_.all()); });
  }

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
    current_.play().hasCopiedHash = defaultHashOf(record) != nullptr;
  }

  void rewind(Tick tick) {
    requireUnfinished();
    at(tick, [&] { checkRewind(tick); });
    if (stepper_.isCutShort()) writer_.keepAllPlays();
    crashes_.goOn();
    const bool takesBack = tick < upcoming_.tick;
    writer_.rewind(takesBack ? current_.close() : nullptr);
    if (!takesBack) return;
    stepper_.rewind(tick);
    output_.rewind(tick);
    sources_.rewind(tick);
    upcoming_.reset(tick);
  }

  void confirm(Tick tick) {
    requirePlayed(tick);
    writer_.confirm(tick);
  }

  std::optional<Error> reportDesync(Tick tick) {
    requirePlayed(tick);
    if (writer_.reportDesync(current_.isOpen() ? &current_.play() : nullptr, tick))
      return std::nullopt;
    const char* cause = output_.isFull() ? "the file ends soon after an earlier desync"
                        : options_.recentStateTicks == 0
                            ? "the recorder keeps no recent states; have it keep some"
                            : "it is not among the recent states; give the state in every tick, "
                              "keep more of them, or report sooner";
    return Error(ErrorCode::OutOfRange, fmt::format("the desync's state is not stored: {}", cause))
        .at(tick)
        .in(name_);
  }

  const StepOutput& step(Model& model, std::optional<std::uint32_t> microseconds) {
    stepper_.beforeStep();
    const auto commands = beginTick(microseconds);
    return stepper_.step(model, {current_.play().tick, commands, sources_.joined(), microseconds});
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
    if (crashes_.settle() || stepper_.isCutShort()) writer_.keepAllPlays();
    // Only a hash of the predicted ticks can then show that the last final ones were played alike.
    if (writer_.endsUnhashed()) writer_.keepAllPlays();
    const bool takesState =
        model != nullptr && current_.isOpen() && writer_.keeps(current_.play().tick);
    const std::optional<Error> keyframeError =
        takesState ? stepper_.takeState(*model, true) : std::nullopt;
    isFinished_ = true;
    writer_.finish(current_.close());
    if (keyframeError) output_.fail(*keyframeError);
    finishHasReturned_ = output_.backlogCause() == nullptr;
  }

  /// Throws if nothing can be added to the most recent tick.
  OpenTick& openTick() {
    if (current_.isOpen()) return current_;
    requireUnfinished();
    throw Error(ErrorCode::BadInput, name_, "no tick has begun; record one first");
  }

  [[nodiscard]] ModelStepper& stepper() { return stepper_; }
  [[nodiscard]] CrashNotes& crashes() { return crashes_; }
  [[nodiscard]] bool wantsKeyframe() const {
    return current_.wantsKeyframe(options_.keyframeInterval);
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
    crashes_.goOn();
    crashes_.beginTick(record.tick);
    writer_.begin(current_.close(), record, sources_.all());
    const auto commands = record.commands;
    sources_.admit(record.tick);
    current_.open(upcoming_, std::exchange(upcomingBudget_, {}));
    upcoming_.reset(current_.play().tick + 1);
    stepper_.beginTick();
    return commands;
  }

  const RecorderOptions options_;
  const std::string name_;
  RecorderOutput output_;
  TickWriter writer_;
  CrashNotes crashes_;
  OpenTick current_;
  ModelStepper stepper_;
  LiveSources sources_;
  Normaliser normalise_;

  TickBuffer upcoming_;
  TickBudget upcomingBudget_;
  std::optional<Tick> firstCopiedPredicted_;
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
  impl_->openTick().reject(command, std::move(reason));
}

void Recorder::prepare(Model& model) { impl_->stepper().prepare(model); }
void Recorder::finish(Model& model) { impl_->finish(&model); }
void Recorder::finish() { impl_->finish(nullptr); }
void Recorder::setHash(std::uint64_t hash) {
  impl_->openTick().setHash(impl_->stepper().gameHash(hash));
}
bool Recorder::wantsKeyframe() const { return impl_->wantsKeyframe(); }
void Recorder::setKeyframe(Keyframe keyframe) {
  impl_->openTick().setKeyframe(std::move(keyframe));
}
void Recorder::setView(Bytes view) { impl_->openTick().setView(ViewSource::Caller, view); }
void Recorder::offerView(Bytes view) { impl_->openTick().setView(ViewSource::Offer, view); }
void Recorder::copyKeyframe(std::optional<Bytes> save, std::optional<Bytes> view) {
  impl_->openTick().copyKeyframe(save, view);
}
void Recorder::addHash(std::string_view channel, Bytes value) {
  // A loop of the game's own has no other way to give the game's channels.
  impl_->openTick().addHash(channel, value, !impl_->stepper().isStepped());
}
void Recorder::mark(Marker marker) { impl_->openTick().mark(std::move(marker)); }
void Recorder::attach(Attachment attachment) { impl_->openTick().attach(std::move(attachment)); }
void Recorder::rewind(Tick tick) { impl_->rewind(tick); }
void Recorder::confirm(Tick tick) { impl_->confirm(tick); }
std::optional<Error> Recorder::reportDesync(Tick tick) { return impl_->reportDesync(tick); }
void Recorder::noteCrash(Crash crash) { impl_->crashes().note(std::move(crash)); }
void Recorder::noteSignal(int signal) noexcept { impl_->crashes().noteSignal(signal, true); }
std::int64_t Recorder::ticksLeftOut() const { return impl_->ticksLeftOut(); }
void Recorder::copy(const TickRecord& record) { impl_->copy(record); }
const Error* Recorder::failure() const { return impl_->output().failure(); }
const Error* Recorder::backlogCause() const { return impl_->output().backlogCause(); }
std::unique_ptr<Input> Recorder::reopen() const { return impl_->output().reopen(); }

}  // namespace replay
