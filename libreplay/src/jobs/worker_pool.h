#pragma once

// Runs a job in worker processes, so that it runs in parallel and a crash or a hang costs one item.

#include <map>

#include "hosts/game_log.h"
#include "jobs/task.h"
#include "os/worker.h"

namespace replay {

/// How jobs are run. A worker is this program started again, so main() has to call serveIfWorker().
struct Workers {
  std::size_t count = 1;
  bool quiet = false;  ///< Hides their output, for work that is expected to crash often.
  /// Asked several times a second. Once it is true no item is begun, and a hang is not waited for.
  std::function<bool()> isTimeUp;
  bool finishesItems = false;  ///< When the time is up, items go on for as long as they progress.
  OnNote note;                 ///< Is given the notes of each result.
  /// An item that takes longer fails with Timeout. Zero means no limit.
  std::chrono::milliseconds itemTime{};
  /// An item fails with Limit once its worker and that one's children hold more bytes of memory.
  /// Zero means no limit.
  std::uint64_t itemMemory = 0;
};

/// The part of a WorkerPool that does not depend on the task. Its items and results are bytes.
class UntypedPool {
 public:
  UntypedPool(const UntypedPool&) = delete;
  UntypedPool& operator=(const UntypedPool&) = delete;
  ~UntypedPool();

  std::size_t unfinishedItems = 0;  ///< Those that were given up when the time was up.

 protected:
  using OnBytes = std::function<bool(std::size_t index, JobResult<Buffer>& result)>;

  UntypedPool(const Assignment& assignment, Workers options);
  bool runEncoded(std::size_t count, const OnBytes& onResult,
                  const std::function<Buffer(std::size_t)>& itemAt);
  void serveEncoded(const std::function<std::optional<Buffer>(bool waits)>& nextItem,
                    const OnBytes& onResult);
  void finishItems() { options_.finishesItems = true; }

 private:
  using Clock = std::chrono::steady_clock;

  struct WorkerSlot {
    std::unique_ptr<os::Worker> worker;
    bool busy = false;
    std::optional<std::size_t> item;  // It is empty if the item belongs to an earlier run.
    WorkerReply soFar;
    GameLog log;
    std::size_t lastPrinted = 0;  // How many bytes the last look at its output found.
    std::uint64_t lastCall = 0;
    Clock::time_point itemBegan;
    Clock::time_point lastWatched;
    Clock::time_point lastWeighed;  // When its memory was last looked at.
    Clock::duration silence{};      // How long the worker has been in that call.
  };

  Heartbeat& heartbeatOf(const WorkerSlot& slot) {
    return shared_.heartbeats.at(&slot - slots_.data());
  }
  [[nodiscard]] bool isAnyBusy() const { return std::ranges::any_of(slots_, &WorkerSlot::busy); }
  void assign(WorkerSlot& slot, const WorkItem& item);
  void letResultsGather() const;
  void collect();
  void receive(WorkerSlot& slot);
  /// Passes on what the worker has printed. Returns its size.
  std::size_t readOutput(WorkerSlot& slot) const;
  void endHang(WorkerSlot& slot, Message cause);
  void watch(WorkerSlot& slot);
  /// Returns whether it has ended the item.
  bool enforceLimits(WorkerSlot& slot);
  void finish(WorkerSlot& slot, WorkerReply reply);
  void replaceWorker(WorkerSlot& slot, ErrorCode code, Message cause, Failure failure,
                     std::optional<Tick> tick);
  void noteSlowStarts(std::size_t count) const;
  void stopEarly(const OnBytes& onResult);
  bool deliverFirst(const OnBytes& onResult);

  Buffer assignment_;
  ModelChoice model_;
  bool keepsGames_;
  bool startsGameForEachItem_;
  Workers options_;
  os::SharedMemory memory_{sizeof(SharedState)};
  SharedState& shared_ = *static_cast<SharedState*>(memory_.start());
  std::vector<WorkerSlot> slots_;
  std::map<std::size_t, WorkerReply> results_;  // Those that wait for an earlier one.
  double seconds_ = 0;                          // The sums over all results.
  double startSeconds_ = 0;
  bool isTimeUp_ = false;
  bool resultsComeQuickly_ = false;
  bool isPrinting_ = false;
  Symbols symbols_;
  // The longest calls that have ended, which tell a slow game from one that hangs.
  Clock::duration longestStep_{};
  Clock::duration longestOtherCall_{};
};

/// Runs a task, as jobs/task.h describes it. Workers are started when they are first needed, and
/// again after a crash.
template <typename Task>
class WorkerPool : public UntypedPool {
 public:
  using Result = JobResult<typename Task::Result>;
  /// It is given each result in the items' order, and returns whether to go on.
  using OnResult = std::function<bool(std::size_t index, Result& result)>;

  WorkerPool(const Job& job, const Task& task, Workers options)
      : UntypedPool({job, typeid(Task).name(), encodeMessage(task),
                     Task::isolatesItems && !job.reusesProcess},
                    std::move(options)) {}

  /// Returns whether all `count` results were delivered. Items that were under way when it ended
  /// are ignored in the next run. A task with items needs `itemAt`, which makes one from its index.
  bool run(std::size_t count, const OnResult& onResult, const auto&... itemAt) {
    static_assert(sizeof...(itemAt) == (TakesItems<Task> ? 1 : 0));
    const OnBytes decode = decoding(onResult);
    if constexpr (TakesItems<Task>) {
      return runEncoded(count, decode,
                        [&](std::size_t index) { return encodeMessage(itemAt(index)...); });
    } else {
      return runEncoded(count, decode, nullptr);
    }
  }

  /// Runs items as they arrive. `nextItem(waits)` gives an optional one. If it gives none although
  /// it may wait, there are no more.
  void serve(const auto& nextItem, const OnResult& onResult) {
    const auto encode = [&](bool waits) {
      const std::optional<typename Task::Item> item = nextItem(waits);
      return item ? std::optional(encodeMessage(*item)) : std::nullopt;
    };
    serveEncoded(encode, decoding(onResult));
  }

  /// Runs the first item alone, and to its end even if the time is up.
  Result runOne(const auto&... itemAt) {
    finishItems();
    Result only;
    const auto keep = [&](std::size_t /*index*/, Result& result) {
      only = std::move(result);
      return true;
    };
    run(1, keep, itemAt...);
    return only;
  }

 private:
  static OnBytes decoding(const OnResult& onResult) {
    return [&](std::size_t index, JobResult<Buffer>& bytes) {
      Result result{{}, std::move(bytes.error), bytes.seconds};
      if (!bytes.value.empty()) result.value = decodeMessage<typename Task::Result>(bytes.value);
      return onResult(index, result);
    };
  }
};

}  // namespace replay
