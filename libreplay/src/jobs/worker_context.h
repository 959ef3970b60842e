#pragma once

#include "hosts/game_process.h"
#include "jobs/heartbeat.h"
#include "jobs/job.h"
#include "symbols/symbols.h"
#include "verify/compare_runs.h"

namespace replay {

/// Gives a task the job's replays and games, inside a worker. It borrows the job and heartbeat.
class WorkerContext {
 public:
  WorkerContext(const Job& given, std::vector<ModelFactory> builtInModels, Heartbeat& own);

  [[nodiscard]] std::unique_ptr<RecordReader> open(std::size_t index) const;
  /// The pool watches each call of these models, so it can end a hang and give a crash its tick.
  Build buildOf(const ModelFactory& model, bool isOtherBuild = false);
  Build buildFor(const RecordReader& replay) { return buildOf(models.require(replay)); }
  Build otherBuild() { return buildOf(models.inNewProcess(job.otherBuild), true); }
  /// Adds a note to a failure that earlier replays in the same process may have caused.
  void noteIfProcessWasUsed(CheckResult& result) const;
  /// An object that lasts from one item to the next. A task can have one, of one type.
  template <typename State>
  State& kept() {
    if (!kept_) kept_ = std::make_shared<State>();
    return *static_cast<State*>(kept_.get());
  }

  /// The worker calls this after each item. It returns the seconds that games took to start.
  double endItem(bool endsGames);

  const Job& job;
  Heartbeat& heartbeat;
  ModelFinder models;
  OnNote note;
  /// Sends the item's result as it is so far. Call it before a step that may end the process.
  std::function<void()> reportProgress;
  /// The last lines that this process has printed for the item.
  std::function<std::vector<std::string>()> lastOutput;

 private:
  /// These keep the process of an exec: game, and that of the other build, for the next item.
  std::array<std::shared_ptr<ProcessKeeper>, 2> keepers_{std::make_shared<ProcessKeeper>(),
                                                         std::make_shared<ProcessKeeper>()};
  Symbols symbols_;
  bool hasPlayed_ = false;
  std::shared_ptr<void> kept_;
};

}  // namespace replay
