#include "sim/recorder_output.h"

#include <utility>

#include "core/error_from.h"
#include "replay/reader.h"

namespace replay {

RecorderOutput::RecorderOutput(std::unique_ptr<Output> output, os::LiveFile* file,
                               const Header& header, const RecorderOptions& options)
    : journal_(std::move(output), header),
      file_(file),
      compression_(options.compression),
      throws_(options.throwsOnFailure) {
  attempt([&] { journal_.flush(); });
}

void RecorderOutput::advance(const TickRecord* previous, const TickRecord& next) {
  attempt([&] {
    if (previous != nullptr) journal_.end(*previous);
    journal_.begin(next);
  });
}

void RecorderOutput::finish(const TickRecord* last) {
  if (!std::exchange(hasEnded_, true)) {
    attempt([&] {
      if (last != nullptr) journal_.end(*last);
      journal_.finish({});
    });
  }
  if (hasStopped_ || isPacked_) return;
  const std::optional<Error> packingError = errorFrom([&] { isPacked_ = pack(); });
  if (isPacked_) return;
  // The file was not repacked, so the journal is the final result and has to be synced.
  attempt([&] {
    if (file_ != nullptr && os::wasDeleted(file_->descriptor())) {
      throw Error(ErrorCode::Io,
                  file_->name() +
                      ": it was deleted or replaced while it was being recorded, so "
                      "the recording is lost; record to a name that nothing else uses");
    }
    journal_.commit();
  });
  if (!packingError) return;
  fail({packingError->code(),
        std::string(packingError->what()) + " (the replay is whole, but not packed)"});
}

void RecorderOutput::abandon(const TickRecord& last) {
  // This runs in a destructor, so it must not throw. The commands are already in the file.
  throws_ = false;
  attempt([&] {
    journal_.end(last);
    journal_.flush();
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
  return file_ != nullptr ? file_->reopen() : nullptr;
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
  return file_ != nullptr &&
         file_->replace([&](std::unique_ptr<Input> input, std::unique_ptr<Output> output) {
           Reader journal(std::move(input));
           Writer packed(std::move(output), journal.header(), compression_);
           copy(journal, packed);
         });
}

}  // namespace replay
