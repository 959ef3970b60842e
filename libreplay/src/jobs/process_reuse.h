#pragma once

#include <array>
#include <set>

#include "jobs/job.h"

namespace replay {

/// Keeps an exec: game's process from one item of a job to the next, since an engine takes long to
/// start. A game may leak state from one replay into the next, so a failure on a used process
/// counts only once a new one has confirmed it.
class ProcessReuse {
 public:
  /// Two builds that are compared each have a process.
  enum class Side { Tested, Other };

  struct Items {
    /// Does one item, with models from buildOf(). It may be called several times for the same one.
    std::function<JobResult(std::size_t index, bool mayWrite)> attempt;
    std::function<std::string(std::size_t index)> nameOf;
  };

  /// `name` is exec:COMMAND.
  Build buildOf(const ModelFinder& models, const std::string& name, Side side);

  /// The result of an item. If only leaked state made it fail, that is the result of a new process
  /// with a note that names the leak, and no process is reused from then on.
  JobResult run(Task task, std::size_t index, const Items& items);
  /// An attempt calls this if it has itself seen its failure again on a new process.
  void markConfirmed() { isConfirmed_ = true; }

 private:
  struct Kept {
    std::shared_ptr<ProcessKeeper> keeper;
    std::size_t starts = 0;     // The keeper's count when `firstItem` was set.
    std::size_t firstItem = 0;  // The place in `done_` of the item that started its process.
  };

  JobResult confirm(Task task, JobResult failed, std::span<const std::size_t> before,
                    const Items& items);
  std::optional<std::size_t> fewestToRepeat(const CheckResult& failure,
                                            std::span<const std::size_t> before,
                                            const Items& items);
  /// Drops the processes that have played, and sets whether the next ones are reused.
  void startOver(bool reuses);
  [[nodiscard]] std::size_t gamesOnUsedProcesses() const;

  std::array<Kept, 2> kept_;
  std::vector<std::size_t> done_;  // The items so far. The last is the current one.
  std::set<std::string> confirmedSignatures_;
  bool isConfirmed_ = false;
};

}  // namespace replay
