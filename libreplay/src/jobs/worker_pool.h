#pragma once

// Runs a job in worker processes, so that it runs in parallel and a crash or a hang costs one item.

#include <map>

#include "jobs/heartbeat.h"
#include "jobs/job.h"
#include "os/worker.h"

namespace replay {

/// How jobs are run. A worker is this program started again, so main() has to call serveIfWorker().
struct Workers {
  std::size_t count = 1;
  bool quiet = false;  ///< Hides their output, for work that is expected to crash often.
  /// Asked several times a second. Once it is true no item is begun, and a hang is not waited for.
  std::function<bool()> isTimeUp;
  bool finishesItems = false;  ///< When the time is up, items go on for as long as they progress.
  std::function<void(const Message&)> note;  ///< Is given the notes of each result.
};

/// Workers are started when they are first needed, and again after a crash.
class WorkerPool {
 public:
  /// It is given each result in the items' order, and returns whether to go on.
  using OnResult = std::function<bool(std::size_t index, JobResult& result)>;

  WorkerPool(const Job& job, Workers options);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  /// Returns whether all `count` results were delivered. Items that were under way when it ended
  /// are ignored in the next run. `itemAt` is needed only if an item is more than its index.
  bool run(std::size_t count, const OnResult& onResult,
           const std::function<JobItem(std::size_t)>& itemAt = {});
  JobResult runOne(const JobItem& item = {});

  std::size_t unfinishedItems = 0;  ///< Those that were given up when the time was up.

 private:
  using Clock = std::chrono::steady_clock;

  struct Seat {
    std::unique_ptr<os::Worker> worker;
    bool busy = false;
    std::optional<std::size_t> item;  // Nothing if it belongs to an earlier run.
    JobResult soFar;
    std::uint64_t lastCall = 0;
    Clock::time_point itemBegan;
    Clock::time_point lastWatched;
    Clock::duration silence{};  // How long it has been in that call.
  };

  Heartbeat& heartbeatOf(const Seat& seat) { return shared_.heartbeats.at(&seat - seats_.data()); }
  [[nodiscard]] bool isAnyBusy() const { return std::ranges::any_of(seats_, &Seat::busy); }
  void assign(Seat& seat, std::size_t index, const JobItem& item);
  void collect();
  void receive(Seat& seat);
  void watch(Seat& seat);
  void finish(Seat& seat, JobResult result);
  void replaceWorker(Seat& seat, ErrorCode code, Message cause, Failure failure = {});
  void noteSlowStarts(std::size_t count) const;
  void stopEarly(const OnResult& onResult);
  bool deliverFirst(const OnResult& onResult);

  Buffer job_;
  ModelChoice model_;
  bool keepsGames_;
  bool startsGameForEachItem_;
  Workers options_;
  os::SharedMemory memory_{sizeof(SharedState)};
  SharedState& shared_ = *static_cast<SharedState*>(memory_.start());
  std::vector<Seat> seats_;
  std::map<std::size_t, JobResult> results_;  // Those that wait for an earlier one.
  double seconds_ = 0;                        // The sums over all results.
  double startSeconds_ = 0;
  bool isTimeUp_ = false;
  bool resultsComeQuickly_ = false;
  // The longest calls that have ended, which tell a slow game from one that hangs.
  Clock::duration longestStep_{};
  Clock::duration longestOtherCall_{};
};

}  // namespace replay
