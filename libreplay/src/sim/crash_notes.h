#pragma once

#include <thread>

#include "os/fatal_signals.h"
#include "sim/recorder_output.h"

namespace replay {

/// Keeps what ends a recording, and the first failure that the game went on after.
class CrashNotes {
 public:
  /// It borrows `output`.
  CrashNotes(RecorderOutput& output, bool watchesSignals);

  /// The game has gone on, so nothing that was noted has ended it.
  void goOn() {
    if (isNoted_.load(std::memory_order_relaxed) && !mayBeDying()) withdraw();
  }
  void beginTick(Tick tick) { tick_.store(tick.value, std::memory_order_relaxed); }

  void note(Crash crash);
  /// Call this in a catch block. The game's own account of the exception comes first. `thrownAt`
  /// is for one that brings no stack.
  void noteCaught(Stack thrownAt = {});
  /// Call this as the recorder is destroyed.
  void noteIfUnwinding();
  /// `isByGame` is false for our own handler, which sees signals that a runtime deals with too.
  void noteSignal(int signal, bool isByGame) noexcept;
  /// Call this before the recording is finished. Returns whether a crash has ended it.
  bool settle();

 private:
  /// A signal's record, built without allocating.
  class SignalRecord {
   public:
    void start(int signal, std::int64_t tick);
    void addCall(std::string_view module, std::uint64_t address);
    std::string_view finished();

   private:
    void add(std::string_view text);
    void addNumber(std::uint64_t number);

    std::array<char, longestSignalRecord> text_{};
    std::size_t size_ = 0;
    std::size_t calls_ = 0;
  };

  /// After a signal on another thread, this one plays on until the process has ended.
  [[nodiscard]] bool mayBeDying() const;
  void withdraw();

  RecorderOutput& output_;
  Crashes crashes_;
  int exceptionsAtStart_ = std::uncaught_exceptions();
  std::atomic<std::int64_t> tick_ = -1;
  std::atomic<bool> isNoted_ = false;  // Whether the file names a crash as the recording's end.
  std::atomic<int> gamesSignal_ = 0;
  std::atomic<std::thread::id> signalThread_;  // These two are of the latest signal.
  std::atomic<std::chrono::steady_clock::time_point> signalTime_;
  SignalRecord signalRecord_;
  std::optional<os::FatalSignalWatch> watch_;  // It uses the rest, so it is destroyed first.
};

}  // namespace replay
