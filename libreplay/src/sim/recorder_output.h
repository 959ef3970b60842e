#pragma once

#include <atomic>

#include "replay/recorder.h"
#include "sim/flight_recorder.h"

namespace replay {

/// The most bytes that writeCrashInHandler() takes.
constexpr std::size_t longestSignalRecord = 2048;

/// The writing half of a Recorder: its journal, the packing at the end, and what happens when
/// either fails. Once a tick is lost it writes nothing more, so the file stays readable and
/// incomplete. It writes only in the process that created it.
class RecorderOutput {
 public:
  /// `file` points to `output` if that is a file that can be repacked, and is otherwise null. An
  /// invalid header always throws, before anything is written.
  RecorderOutput(std::unique_ptr<Output> output, os::LiveFile* file, const Header& header,
                 const RecorderOptions& options);
  RecorderOutput(const RecorderOutput&) = delete;
  RecorderOutput& operator=(const RecorderOutput&) = delete;
  ~RecorderOutput();

  /// Writes the outcome of `previous`, unless that is null, and the commands of `next`.
  void advance(TickBuffer* previous, const TickRecord& next);
  /// Writes a tick's commands and its outcome. With `isCutOff`, a flight recorder drops nothing.
  void writeWhole(TickBuffer& tick, bool isCutOff);
  /// Writes the blocks that `add` queues. It is told whether a flight recorder has begun a new file
  /// since the last call.
  void writeAside(const std::function<void(Journal& journal, bool isNewFile)>& add);
  /// Makes a flight recorder keep all that its file has. `begun` is a tick whose outcome has not
  /// been written, or null.
  void stopDropping(TickBuffer* begun, Tick desync);
  /// Writes them at once, and again in each new file and in the ending. It throws nothing.
  void setCrashes(const Crashes& crashes);
  /// For a signal's handler, on any thread: writes `record` as the fatal crash, if it can. Only
  /// with `mayCallOutput` does it write to anything but a file.
  bool writeCrashInHandler(std::string_view record, bool mayCallOutput) noexcept;
  /// Writes the outcome of `last`, unless that is null, and ends the replay. A second call only
  /// tries again to write the backlog and to pack it.
  void finish(TickBuffer* last, bool keepsRollbacks);
  /// Writes the outcome of `last`, unless that is null, and any commands of `next`. It leaves the
  /// replay incomplete, and throws nothing.
  void abandon(TickBuffer* last, const TickRecord& next);

  /// Writes the outcome of `last`, unless that is null, and ends the recording as a failed write
  /// does.
  void stop(TickBuffer* last, const Error& cause);

  /// Stores `error` for failure(), unless there is an earlier one.
  void note(const Error& error);
  /// The same for a loss that a rewind() to `tick`, or to an earlier one, makes good.
  void noteForPlay(Tick tick, const Error& error);
  void rewind(Tick next);
  /// Notes `error`, and throws it if RecorderOptions::throwsOnFailure is set.
  void fail(const Error& error);
  /// Throws the error of a failed write again, if RecorderOptions::throwsOnFailure is set.
  void repeatFailure() const;

  /// Whether a keyframe would have to wait long for earlier work on another thread.
  [[nodiscard]] bool isBusy() const {
    return live_.journal->isBusyForLong() || (flight_ && flight_->isBusy());
  }
  /// See Journal::takeSpare().
  Keyframe takeSpare();
  void keepSpare(Keyframe spare) { live_.journal->keepSpare(std::move(spare)); }
  /// Whether a flight recorder cannot do without a keyframe at `tick`. `lastKeyframe` is one that
  /// it has not been given yet.
  [[nodiscard]] bool needsKeyframeAt(Tick tick, std::optional<Tick> lastKeyframe = {}) const {
    return flight_ && flight_->needsKeyframeAt(tick, lastKeyframe);
  }
  [[nodiscard]] Tick firstTickOfFile() const {
    return flight_ ? flight_->firstTick() : firstOfFile_;
  }
  /// Whether a flight recorder takes no more ticks after a desync, and how many it has not taken.
  [[nodiscard]] bool isFull() const { return flight_ && flight_->isFull(); }
  [[nodiscard]] std::int64_t ticksAfterFull() const { return ticksAfterFull_; }
  [[nodiscard]] bool hasStopped() const { return hasStopped_; }
  [[nodiscard]] bool hasEnded() const { return hasEnded_; }
  [[nodiscard]] bool isFile() const { return live_.file != nullptr; }
  /// Whether this process is a forked copy of the one that records.
  [[nodiscard]] bool isInherited() const;
  /// Whether the file takes no more ticks. A flight recorder then starts a new one when it can.
  [[nodiscard]] bool isCut() const {
    return live_.file != nullptr && live_.file->cutCause() != nullptr;
  }
  [[nodiscard]] const Error* failure() const;
  [[nodiscard]] const Error* backlogCause() const {
    return live_.file != nullptr ? live_.file->backlogCause() : nullptr;
  }
  [[nodiscard]] std::unique_ptr<Input> reopen() const;

 private:
  /// Runs `write` unless the recording has stopped.
  void attempt(const std::function<void()>& write);
  void endTick(TickBuffer& tick, bool isLast);
  void prepareHandlersBlock();
  void writeCutOff(TickBuffer* last, const TickRecord& next);
  bool pack(bool keepsRollbacks);

  LiveJournal live_;
  std::unique_ptr<FlightRecorder> flight_;
  std::int64_t process_;
  bool inBackground_;
  Compression compression_;
  bool throws_;
  Tick firstOfFile_;  // As writeAside() has last seen it.
  std::int64_t ticksAfterFull_ = 0;
  Crashes crashes_;
  Buffer handlersBlock_;  // Room for a frame, the survived crash's line, and room for a record.
  std::atomic<bool> isInUse_ = false;  // Either attempt() or a handler has the journal.
  bool hasStopped_ = false;
  bool hasEnded_ = false;
  bool isPacked_ = false;
  bool isSynced_ = false;
  std::optional<Error> failure_;
  std::optional<Tick> failedPlay_;    // Set if noteForPlay() gave `failure_`.
  std::optional<Error> nextFailure_;  // It takes the place of one that a rewind makes good.
};

}  // namespace replay
