#include "sim/recorder_output.h"

#include <tuple>
#include <utility>

#include "container/repack.h"
#include "core/error_from.h"
#include "os/fatal_signals.h"
#include "os/process.h"

namespace replay {
namespace {

/// A lock that a signal's handler can take too.
class JournalLock {
 public:
  JournalLock(std::atomic<bool>& isInUse, std::int64_t mostMilliseconds) : isInUse_(isInUse) {
    while (!(isHeld_ = !isInUse.exchange(true, std::memory_order_acquire)) &&
           mostMilliseconds-- > 0)
      os::sleepOneMillisecond();
  }
  JournalLock(const JournalLock&) = delete;
  JournalLock& operator=(const JournalLock&) = delete;
  ~JournalLock() {
    if (isHeld_) isInUse_.store(false, std::memory_order_release);
  }
  [[nodiscard]] bool isHeld() const { return isHeld_; }

 private:
  std::atomic<bool>& isInUse_;
  bool isHeld_ = false;
};

}  // namespace

RecorderOutput::RecorderOutput(std::unique_ptr<Output> output, os::LiveFile* file,
                               const Header& header, const RecorderOptions& options)
    : live_{std::make_unique<Journal>(std::move(output), header, options.recentStateTicks > 0),
            file},
      process_(os::ownProcessId()),
      inBackground_(!options.waitsForKeyframes),
      compression_(options.compression),
      throws_(options.throwsOnFailure),
      firstOfFile_(header.firstTick) {
  if (options.keepLastTicks > 0 && file == nullptr) {
    throw Error(ErrorCode::BadInput,
                "a pipe cannot take back old ticks; record to a file, or keep them all");
  }
  if (options.keepLastTicks > 0) {
    flight_ = std::make_unique<FlightRecorder>(header, options.keepLastTicks,
                                               options.recentStateTicks > 0);
  }
  prepareHandlersBlock();
  attempt([&] { live_.journal->flush(); });
  if (throws_ && backlogCause() != nullptr) throw Error(*backlogCause());
}

RecorderOutput::~RecorderOutput() {
  if (isInherited()) {
    // Destroying these would remove the parent's files, and wait for threads that only it has.
    std::ignore = flight_.release();
    std::ignore = live_.journal.release();
  } else if (live_.file != nullptr && !isSynced_) {
    errorFrom([&] { live_.file->commit(); });
  }
}

void RecorderOutput::advance(TickBuffer* previous, const TickRecord& next) {
  attempt([&] {
    if (previous != nullptr) endTick(*previous, false);
    isFull() ? live_.journal->flush() : live_.journal->begin(next);
    if (!flight_ && isCut()) throw Error(*live_.file->cutCause());
  });
}

void RecorderOutput::writeWhole(TickBuffer& tick, bool isCutOff) {
  advance(nullptr, tick.record());
  attempt([&] { isCutOff && !isFull() ? live_.journal->end(tick, false) : endTick(tick, false); });
}

void RecorderOutput::writeAside(const std::function<void(Journal&, bool)>& add) {
  attempt([&] {
    const Tick first = firstTickOfFile();
    if (!isFull()) add(*live_.journal, std::exchange(firstOfFile_, first) != first);
    live_.journal->flush();
    if (!flight_ && isCut()) throw Error(*live_.file->cutCause());
  });
}

void RecorderOutput::stopDropping(TickBuffer* begun, Tick desync) {
  if (!flight_) return;
  attempt([&] {
    flight_->stopDropping(live_, begun != nullptr ? &begun->record() : nullptr, desync);
    if (crashes_) live_.journal->addCrashes(crashes_);
  });
}

void RecorderOutput::endTick(TickBuffer& tick, bool isLast) {
  const bool inBackground = inBackground_ && !isLast;
  if (!flight_) return live_.journal->end(tick, inBackground);
  if (isFull()) return void(++ticksAfterFull_);
  const Tick first = flight_->firstTick();
  flight_->endTick(live_, tick, inBackground, isLast);
  if (crashes_ && flight_->firstTick() != first) live_.journal->addCrashes(crashes_);
}

void RecorderOutput::setCrashes(const Crashes& crashes) {
  if (hasEnded_ || isInherited()) return;
  errorFrom([&] {
    attempt([&] {
      crashes_ = crashes;
      prepareHandlersBlock();
      live_.journal->addCrashes(crashes_);
      live_.journal->flush();
    });
  });
}

void RecorderOutput::prepareHandlersBlock() {
  const std::string line = Crashes{.survived = crashes_.survived}.encode();
  handlersBlock_.assign(Frame::bytes + line.size() + longestSignalRecord, 0);
  std::ranges::copy(line, handlersBlock_.begin() + Frame::bytes);
}

bool RecorderOutput::writeCrashInHandler(std::string_view record, bool mayCallOutput) noexcept {
  if (isInherited()) return false;
  // The signal may have interrupted this very thread in a write, which then never ends.
  const JournalLock lock(isInUse_, 250);
  if (!lock.isHeld() || hasStopped_ || hasEnded_) return false;
  const std::size_t start = handlersBlock_.size() - longestSignalRecord;
  std::ranges::copy(record, &handlersBlock_[start]);
  const auto write = [&](Output& output, Bytes block) -> std::size_t {
    if (live_.file != nullptr) return live_.file->writeInHandler(block);
    if (auto* file = dynamic_cast<os::FileOutput*>(&output))
      return os::writeInHandler(*file, block);
    if (!mayCallOutput) return 0;
    // A write that fails may have taken a part.
    return errorFrom([&] { output.write(block); }) ? 1 : block.size();
  };
  return live_.journal->writeCrashesInHandler({handlersBlock_.data(), start + record.size()},
                                              write);
}

void RecorderOutput::finish(TickBuffer* last, bool keepsRollbacks) {
  attempt([&] {
    if (std::exchange(hasEnded_, true)) return live_.file != nullptr ? live_.file->drain() : void();
    if (last != nullptr) endTick(*last, true);
    Ending ending;
    crashes_.storeIn(ending);
    live_.journal->finish(ending);
    if (isCut()) throw Error(*live_.file->cutCause());
  });
  if (hasStopped_) return;
  if (backlogCause() != nullptr) return throws_ ? throw Error(*backlogCause()) : void();
  const std::optional<Error> packingError =
      errorFrom([&] { isPacked_ = isPacked_ || pack(keepsRollbacks); });
  attempt([&] {
    if (live_.file != nullptr && os::wasDeleted(live_.file->descriptor())) {
      throw Error(ErrorCode::Io, live_.file->name(),
                  "it was deleted or replaced while it was being recorded, so "
                  "the recording is lost; record to a name that nothing else uses");
    }
    live_.journal->commit();
    isSynced_ = true;
  });
  if (flight_ && flight_->loss() != nullptr) return fail(*flight_->loss());
  if (!packingError) return;
  fail(packingError->followedBy(" (the replay is whole, but not packed)"));
}

void RecorderOutput::abandon(TickBuffer* last, const TickRecord& next) {
  // This runs in a destructor, so it must not throw.
  throws_ = false;
  if (!hasEnded_) attempt([&] { writeCutOff(last, next); });
}

void RecorderOutput::stop(TickBuffer* last, const Error& cause) {
  attempt([&] {
    writeCutOff(last, {});
    throw Error(cause);
  });
}

void RecorderOutput::writeCutOff(TickBuffer* last, const TickRecord& next) {
  if (isFull()) return live_.journal->flush();
  // A flight recorder drops nothing now, since a load that is inexact may be why this one ends.
  if (last != nullptr) live_.journal->end(*last, false);
  live_.journal->completeKeyframe();
  next.commands.empty() ? live_.journal->flush() : live_.journal->begin(next);
}

Keyframe RecorderOutput::takeSpare() {
  Keyframe spare;
  // Another thread may have failed, or belong to the parent of this process.
  if (!hasStopped_ && !isInherited()) attempt([&] { spare = live_.journal->takeSpare(); });
  return spare;
}

bool RecorderOutput::isInherited() const { return os::ownProcessId() != process_; }

const Error* RecorderOutput::failure() const {
  if (failure_) return &*failure_;
  if (flight_ && flight_->loss() != nullptr) return flight_->loss();
  return hasEnded_ ? backlogCause() : nullptr;
}

void RecorderOutput::note(const Error& error) {
  if (!nextFailure_) (failure_ ? nextFailure_ : failure_) = error;
}

void RecorderOutput::noteForPlay(Tick tick, const Error& error) {
  if (failure_) return;
  failure_ = error;
  failedPlay_ = tick;
}

void RecorderOutput::rewind(Tick next) {
  if (hasStopped_ || !failedPlay_ || *failedPlay_ < next) return;
  failure_ = std::exchange(nextFailure_, std::nullopt);
  failedPlay_.reset();
}

void RecorderOutput::fail(const Error& error) {
  note(error);
  if (throws_) throw Error(error);
}

void RecorderOutput::repeatFailure() const {
  if (hasStopped_ && throws_ && failure_) throw Error(*failure_);
}

std::unique_ptr<Input> RecorderOutput::reopen() const {
  return live_.file != nullptr ? live_.file->reopen() : nullptr;
}

void RecorderOutput::attempt(const std::function<void()>& write) {
  if (hasStopped_) return repeatFailure();
  const bool isInFork = isInherited();
  // The wait has an end, since a game's handler may jump out of a write and never return to it.
  const JournalLock lock(isInUse_, isInFork ? 0 : 2000);
  std::optional<Error> error =
      isInFork ? Error(ErrorCode::BadInput, live_.journal->name(),
                       "only the process that opened it can record into it, and this is "
                       "a fork of that one; open a recorder after the fork")
               : errorFrom(write);
  if (error) {
    // An earlier loss may be the cause, as when a flight recorder has been given no saves.
    failure_ = failure_ ? error->followedBy(" (before that: " + failure_->message() + ")") : *error;
    hasStopped_ = true;
    repeatFailure();
  }
}

bool RecorderOutput::pack(bool keepsRollbacks) {
  return live_.file != nullptr &&
         live_.file->replace([&](std::unique_ptr<Input> input, std::unique_ptr<Output> output) {
           repack(std::move(input), std::move(output), compression_, keepsRollbacks);
         });
}

}  // namespace replay
