#include "play/session.h"

#include <fmt/format.h>

#include <utility>

#include "container/rollbacks.h"
#include "os/paths.h"
#include "record/seats.h"
#include "replay/reader.h"
#include "sim/model_wrapper.h"
#include "sim/states.h"

namespace replay::play {
namespace {

constexpr std::size_t maxLoggedCommands = 200;
/// A seek replays this many ticks before its target, so that the log has commands to show.
constexpr std::int64_t ticksBeforeTarget = 200;

/// Wraps a model and reports each step's input and output. Recorder does not expose the input.
class ObservedModel final : public ModelWrapper {
 public:
  using Listener = std::function<void(const StepInput&, const StepOutput&)>;

  ObservedModel(Model& model, Listener listener)
      : ModelWrapper(model), listener_(std::move(listener)) {}

  void step(const StepInput& input, StepOutput& output) override {
    model_.step(input, output);
    listener_(input, output);
  }

 private:
  Listener listener_;
};

std::unique_ptr<Reader> readRecording(const Recorder& recorder, const std::string& name) {
  if (auto file = recorder.reopen()) return std::make_unique<Reader>(std::move(file));
  throw Error(ErrorCode::Unsupported, name, "a pipe cannot be rewound; record to a file");
}

/// `game-1.rply` for a new game, or `match-branch-1.rply` in the working folder for a branch.
std::string unusedName(const std::string& original) {
  std::string stem = "game";
  if (!original.empty()) {
    const std::string file = os::isRegularFile(original) ? os::fileNameOf(original) : stem;
    stem = file.substr(0, std::min(file.rfind('.'), file.rfind("-branch-"))) + "-branch";
  }
  for (int number = 1;; ++number) {
    std::string name = fmt::format("{}-{}.rply", stem, number);
    if (!os::exists(name)) return name;
  }
}

}  // namespace

void Session::startGame(Header header, bool hasPlayer) {
  header_ = std::move(header);
  commandsSince_ = start();
  hasPlayer_ = hasPlayer;
  header_.sources = aisOfNewGame(model_, options_.ais, person());
  seatAis(header_.sources);
  std::tie(name_, recorder_) = createRecorder(header_);
}

/// Creates the file for a new game, or for a branch of the current replay.
std::pair<std::string, Recorder> Session::createRecorder(const Header& header) {
  const bool isChosen = recordings_.empty() && !options_.output.empty();
  const std::string path = isChosen ? options_.output : unusedName(name_);
  Recorder recorder(path, header, {.overwrite = isChosen && options_.overwrites});
  recordings_.push_back(path);
  return {path, std::move(recorder)};
}

std::optional<std::string> Session::person() const {
  return hasPlayer_ ? std::optional(source()) : std::nullopt;
}

/// The AIs are created anew whenever the model has jumped to another state, as the old ones' plans
/// no longer fit. `sources` are those that have played so far.
void Session::seatAis(std::span<const std::string> sources) {
  const AiLineup lineup = options_.ais == 0U ? AiLineup() : aisAmong(sources, person());
  ais_.emplace(model_, lineup.options(header_.seed + (tick() + 1).value));
}

void Session::watch(std::unique_ptr<RecordReader> seekable) {
  seekable->seek(seekable->header().firstTick);
  while (const TickRecord* record = seekable->next()) {
    for (const Marker& marker : record->markers) markers_.push_back({record->tick, marker.name});
    if (!firstPredicted_ && replay::isPredicted(*record)) firstPredicted_ = record->tick;
  }
  isComplete_ = seekable->ending().complete;
  open(std::move(seekable));
}

void Session::watchLive(std::unique_ptr<Arrivals> arrivals) {
  arrivals_ = arrivals.get();
  open(std::move(arrivals));
}

void Session::open(std::unique_ptr<RecordReader> replay) {
  Timeline timeline(*replay, model_, {options_.playback});
  timeline_ = std::move(timeline);
  replay_ = std::move(replay);
  name_ = replay_->name();
  header_ = replay_->header();
  commands_.clear();
  commandsSince_ = start();
}

void Session::openOwnRecording() {
  // Record the queued commands first, so that they apply at the tick where the player gave them.
  if (!issued_.empty()) recordTick();
  open(readRecording(*recorder_, name_));
}

void Session::resumeRecording() {
  const std::vector<std::string> sources(timeline_->sources().begin(), timeline_->sources().end());
  timeline_.reset();
  arrivals_ = nullptr;
  replay_.reset();
  seatAis(sources);
}

Tick Session::tick() const { return timeline_ ? timeline_->tick() : lastTick(); }

Tick Session::lastTick() const {
  if (recorder_) return recorder_->nextTick() - 1;
  return timeline_ ? timeline_->lastTick() : start();
}

GameTime Session::tickLength() const {
  const TickRate rate = header_.model.tickRate;
  const GameTime length = lastMicroseconds_ ? GameTime(*lastMicroseconds_)
                                            : GameClock::timeOf(1, rate.ticks ? rate : TickRate());
  return std::max(length, GameTime(1));
}

bool Session::isCutOff() const {
  if (arrivals_ == nullptr) return !isComplete_;
  return arrivals_->hasEnded() && !arrivals_->ending().complete;
}

bool Session::step() {
  if (isRecording()) {
    recordTick();
  } else if (!replayTick()) {
    return false;
  }
  if (recorder_ && timeline_ && tick() == lastTick()) resumeRecording();
  for (View* view : views_) view->update();
  return true;
}

bool Session::replayTick() {
  const TickRecord* record = timeline_->step();
  if (record == nullptr) return false;
  note(*record, timeline_->sources());
  const Agreement& agreement = timeline_->agreement();
  if (agreement.firstDivergentTick && !fault_) {
    fault_ = Error(ErrorCode::Diverged, name_,
                   fmt::format("diverged at tick {}: {}; see `replay verify`",
                               agreement.firstDivergentTick->value, agreement.cause));
  }
  return true;
}

void Session::recordTick() {
  for (const Buffer& payload : std::exchange(issued_, {})) {
    recorder_->add(recorder_->source(source()), payload);
  }
  ObservedModel observed(model_, [this](const StepInput& input, const StepOutput& output) {
    note({.tick = input.tick, .commands = input.commands, .rejections = output.rejections},
         input.sources);
    for (const std::string& marker : output.markers) markers_.push_back({input.tick, marker});
  });
  const auto broken = replay::recordTick(*recorder_, observed, {&*ais_, &saves_});
  if (broken && !fault_) fault_ = broken->in(name_);
}

void Session::note(const TickRecord& record, std::span<const std::string> sources) {
  lastMicroseconds_ = record.microseconds;
  for (std::size_t position = 0; position < record.commands.size(); ++position) {
    commands_.emplace_back().assign(record, position, sources);
    if (commands_.size() <= maxLoggedCommands) continue;
    commandsSince_ = commands_.front().tick;
    commands_.pop_front();
  }
}

void Session::seek(Tick target) {
  target = std::clamp(target, start(), lastTick());
  if (target == tick()) return;
  if (isRecording()) openOwnRecording();
  try {
    moveTo(target);
  } catch (const Error& error) {
    // Leave the model at the tick where it diverged, so that the user can look at it.
    if (error.code() != ErrorCode::Diverged) throw;
    commands_.clear();
    commandsSince_ = tick();
    if (!fault_) fault_ = error;
  }
  if (recorder_ && tick() == lastTick()) resumeRecording();
  for (View* view : views_) view->rebuild();
}

void Session::moveTo(Tick target) {
  const bool knowsCommands =
      commandsSince_ == start() || commandsSince_ + ticksBeforeTarget / 2 < target;
  if (target < tick() && knowsCommands) {
    timeline_->seek(target);
    std::erase_if(commands_, [&](const KeptCommand& command) { return command.tick > target; });
    return;
  }
  if (target < tick() || target > tick() + ticksBeforeTarget) {
    commands_.clear();
    commandsSince_ = std::max(target - ticksBeforeTarget, start());
    timeline_->seek(commandsSince_);
  }
  while (tick() < target && replayTick()) {
  }
}

void Session::takeOver() {
  if (isPlaying()) throw Error(ErrorCode::BadInput, "you are playing; go back first, to branch");
  const Tick from = tick();
  if (isPredicted())
    throw Error(ErrorCode::BadInput, "this tick is only predicted; go back to a final one first");
  if (recorder_) {
    finishRecording();
    open(readRecording(*recorder_, name_));
    recorder_.reset();
    seek(from);
  }
  requireAgreement(name_, timeline_->agreement());
  Header header = header_;
  header.model = model_.info();
  auto [path, recorder] = createRecorder(header);
  timeline_->copyTo(recorder);
  name_ = std::move(path);
  header_ = std::move(header);
  recorder_ = std::move(recorder);
  hasPlayer_ = isComplete_ = true;
  firstPredicted_.reset();
  std::erase_if(markers_, [&](const TimedMarker& marker) { return marker.tick > from; });
  resumeRecording();
  for (View* view : views_) view->rebuild();
}

void Session::requirePlaying() const {
  if (isPlaying()) return;
  throw Error(ErrorCode::BadInput, "you are watching; take over to play from here");
}

void Session::issue(Bytes payload) {
  requirePlaying();
  issued_.push_back(toBuffer(payload));
}

void Session::mark(const std::string& name) {
  requirePlaying();
  if (tick() == start()) step();
  recorder_->mark({name});
  markers_.push_back({tick(), name});
}

void Session::catchUp() {
  if (arrivals_ == nullptr) return;
  for (TimedMarker& marker : arrivals_->takeNewMarkers()) markers_.push_back(std::move(marker));
}

void Session::finish() {
  if (!recorder_) return;
  finishRecording();
  recorder_.reset();
}

void Session::finishRecording() {
  seek(lastTick());
  if (!issued_.empty()) recordTick();
  // If the model did not get back to the end of the recording, its state must not become the last
  // keyframe.
  isRecording() ? recorder_->finish(model_) : recorder_->finish();
}

}  // namespace replay::play
