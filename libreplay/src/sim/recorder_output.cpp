#include "sim/recorder_output.h"

#include <utility>

#include "container/repack.h"
#include "core/error_from.h"

namespace replay {

RecorderOutput::RecorderOutput(std::unique_ptr<Output> output, os::LiveFile* file,
                               const Header& header, const RecorderOptions& options)
    : live_{std::make_unique<Journal>(std::move(output), header), file},
      inBackground_(!options.waitsForKeyframes),
      compression_(options.compression),
      throws_(options.throwsOnFailure) {
  if (options.keepLastTicks > 0 && file == nullptr) {
    throw Error(ErrorCode::BadInput,
                "a pipe cannot take back old ticks; record to a file, or keep them all");
  }
  if (options.keepLastTicks > 0) flight_.emplace(header.firstTick, options.keepLastTicks);
  attempt([&] { live_.journal->flush(); });
}

void RecorderOutput::advance(TickBuffer* previous, const TickRecord& next) {
  attempt([&] {
    if (previous != nullptr) endTick(*previous, inBackground_);
    live_.journal->begin(next);
  });
  if (flight_ && flight_->isOverdue(next.tick) && !failure_) {
    failure_ = Error(ErrorCode::Unsupported,
                     live_.file->name() +
                         ": its old ticks cannot be dropped, since the game has given no save to "
                         "start from; give a keyframe whenever one is wanted");
  }
}

void RecorderOutput::endTick(TickBuffer& tick, bool inBackground) {
  flight_ ? flight_->endTick(live_, tick, inBackground) : live_.journal->end(tick, inBackground);
}

void RecorderOutput::finish(TickBuffer* last) {
  if (!std::exchange(hasEnded_, true)) {
    attempt([&] {
      if (last != nullptr) endTick(*last, false);
      live_.journal->finish({});
    });
  }
  if (hasStopped_ || isPacked_) return;
  const std::optional<Error> packingError = errorFrom([&] { isPacked_ = pack(); });
  if (isPacked_) return;
  // The file was not repacked, so the journal is the final result and has to be synced.
  attempt([&] {
    if (live_.file != nullptr && os::wasDeleted(live_.file->descriptor())) {
      throw Error(ErrorCode::Io,
                  live_.file->name() +
                      ": it was deleted or replaced while it was being recorded, so "
                      "the recording is lost; record to a name that nothing else uses");
    }
    live_.journal->commit();
  });
  if (!packingError) return;
  fail({packingError->code(),
        std::string(packingError->what()) + " (the replay is whole, but not packed)"});
}

void RecorderOutput::abandon(TickBuffer& last) {
  // This runs in a destructor, so it must not throw. The commands are already in the file.
  throws_ = false;
  attempt([&] {
    endTick(last, false);
    live_.journal->completeKeyframe();
    live_.journal->flush();
  });
}

void RecorderOutput::fail(const Error& error) {
  if (!hasStopped_) failure_ = error;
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
  if (std::optional<Error> error = errorFrom(write)) {
    failure_ = std::move(error);
    hasStopped_ = true;
    repeatFailure();
  }
}

bool RecorderOutput::pack() {
  return live_.file != nullptr &&
         live_.file->replace([&](std::unique_ptr<Input> input, std::unique_ptr<Output> output) {
           repack(std::move(input), std::move(output), compression_);
         });
}

}  // namespace replay
