#include "sim/recorder_output.h"

#include <tuple>
#include <utility>

#include "container/repack.h"
#include "core/error_from.h"
#include "os/process.h"

namespace replay {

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
    live_.journal->begin(next);
    if (!flight_ && isCut()) throw Error(*live_.file->cutCause());
  });
}

void RecorderOutput::writeWhole(TickBuffer& tick, bool isCutOff) {
  advance(nullptr, tick.record());
  attempt([&] { isCutOff ? live_.journal->end(tick, false) : endTick(tick, false); });
}

void RecorderOutput::writeAside(const std::function<void(Journal&, bool)>& add) {
  attempt([&] {
    const Tick first = flight_ ? flight_->firstTick() : firstOfFile_;
    add(*live_.journal, std::exchange(firstOfFile_, first) != first);
    live_.journal->flush();
    if (!flight_ && isCut()) throw Error(*live_.file->cutCause());
  });
}

void RecorderOutput::stopDropping(TickBuffer* begun) {
  if (flight_)
    attempt([&] { flight_->stopDropping(live_, begun != nullptr ? &begun->record() : nullptr); });
}

void RecorderOutput::endTick(TickBuffer& tick, bool isLast) {
  const bool inBackground = inBackground_ && !isLast;
  flight_ ? flight_->endTick(live_, tick, inBackground, isLast)
          : live_.journal->end(tick, inBackground);
}

void RecorderOutput::finish(TickBuffer* last, bool keepsRollbacks) {
  attempt([&] {
    if (std::exchange(hasEnded_, true)) return live_.file != nullptr ? live_.file->drain() : void();
    if (last != nullptr) endTick(*last, true);
    live_.journal->finish({});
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
  std::optional<Error> error =
      isInherited() ? Error(ErrorCode::BadInput, live_.journal->name(),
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
