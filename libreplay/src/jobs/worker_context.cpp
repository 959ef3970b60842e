#include "jobs/worker_context.h"

#include "hosts/game_stacks.h"

namespace replay {

WorkerContext::WorkerContext(const Job& given, std::vector<ModelFactory> builtInModels,
                             Heartbeat& own)
    : job(given),
      heartbeat(own),
      models(std::move(builtInModels), job.model, job.playback.forceModel) {
  models.isolatesPlugins = false;
}

std::unique_ptr<RecordReader> WorkerContext::open(std::size_t index) const {
  return openInput(job, index, models, note);
}

Build WorkerContext::buildOf(const ModelFactory& model, bool isOtherBuild) {
  if (isCommand(model.name)) {
    const std::shared_ptr<ProcessKeeper>& keeper = keepers_.at(isOtherBuild ? 1 : 0);
    const ModelFactory reused = models.kept(model.name, keeper);
    // The new process replaces the old, since two of a game may fight over a lock or a port.
    const auto replacing = [reused, keeper] {
      keeper->dropUsedProcess();
      return reused.create();
    };
    return {watched(reused, heartbeat), watched({model.name, replacing}, heartbeat)};
  }
  const auto inNewProcess = [this, name = model.name] {
    return models.inNewProcess(name).create();
  };
  const auto complete = [this](Failure& failure) {
    failure.stack = gameFramesOf(failure.stack, symbols_);
    if (lastOutput) failure.log = lastOutput();
  };
  return {watched(model, heartbeat, complete), watched({model.name, inNewProcess}, heartbeat)};
}

void WorkerContext::noteIfProcessWasUsed(CheckResult& result) const {
  if (!hasPlayed_ || !job.reusesProcess) return;
  if (!isFailure(result.verdict) && result.verdict != Verdict::Incompatible) return;
  result.notes.emplace_back(
      "Its process had played other replays. If it passes alone, the game leaks state from one "
      "into the next; let start reset everything.");
}

double WorkerContext::endItem(bool endsGames) {
  heartbeat.tickPlusOne = 0;
  hasPlayed_ = true;
  std::chrono::duration<double> timeToStart{};
  for (const auto& keeper : keepers_) {
    if (endsGames) keeper->retire();
    timeToStart += std::exchange(keeper->timeToStart, {});
  }
  return timeToStart.count();
}

}  // namespace replay
