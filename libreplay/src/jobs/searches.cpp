#include "jobs/searches.h"

#include <set>

#include "jobs/checks.h"
#include "os/paths.h"
#include "os/temporary_folder.h"
#include "replay/reader.h"

namespace replay {
namespace {

class PooledTrials final : public TrialRunner {
 public:
  PooledTrials(Job job, const Workers& workers)
      : job_(std::move(job)), workers_(workers), usualTimeout_(job_.model.timeout) {}

  CheckResult runAlone(const Candidate& candidate, TrialMode mode) override {
    Workers workers = workers_;
    // A failure that is no hang is confirmed in full, however slow some of its ticks are.
    if (firstVerdict_.value_or(Verdict::Timeout) != Verdict::Timeout) workers.isTimeUp = {};
    CheckResult result = WorkerPool(job_, workers).runOne({0, candidate, mode}).outcome();
    if (!firstVerdict_) firstVerdict_ = result.verdict;
    return result;
  }

  bool runInOrder(std::size_t count, const std::function<Candidate(std::size_t)>& make,
                  TrialMode mode, const OnResult& onResult) override {
    if (!pool_) pool_.emplace(job_, Workers{workers_.count, true, workers_.isTimeUp});
    return pool_->run(
        count,
        [&](std::size_t index, const JobResult& result) {
          return onResult(index, result.outcome());
        },
        [&](std::size_t index) {
          return JobItem{index, make(index), mode};
        });
  }

  void hurry(bool isHurried) override {
    const auto shorter = std::max(usualTimeout_ / 30, std::chrono::milliseconds(1000));
    job_.model.timeout = isHurried ? std::min(usualTimeout_, shorter) : usualTimeout_;
    pool_.reset();
  }

 private:
  Job job_;
  const Workers& workers_;
  std::chrono::milliseconds usualTimeout_;
  std::optional<WorkerPool> pool_;
  std::optional<Verdict> firstVerdict_;
};

/// Plays the game again to get its commands, since the worker that found the failure may have died.
Reproduction shrinkGame(Job job, std::size_t game, const CheckResult& failure,
                        const Workers& workers, const ModelFinder& models) {
  const os::SharedFile file;
  job.output.sharedFile = file.path();
  const JobItem item{.index = game, .saveUpTo = failure.failingTick.value_or(never)};
  if (WorkerPool(job, workers).runOne(item).error) return {{failure}};
  Reader reader(os::SharedFile::read(file.path(), "game " + std::to_string(game)));
  const Script script = Script::read(reader);
  // The model is tried alone first: an earlier difference from the other build would hide its
  // crash.
  for (const std::string& otherBuild : std::set<std::string>{"", job.otherBuild}) {
    job.otherBuild = otherBuild;
    try {
      Reproduction result = minimizeInWorkers(script, job, workers, models);
      if (result.replay) return result;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::Diverged) throw;
    }
  }
  return {{failure}};
}

}  // namespace

Reproduction minimizeInWorkers(const Script& script, Job job, const Workers& workers,
                               const ModelFinder& models, const MinimizeOptions& options) {
  const os::SharedFile file;
  std::optional<os::TemporaryFolder> testFolder;
  if (options.byTest) job.output.paths = {testFolder.emplace(os::temporaryFolder()).path()};
  job.task = Task::Try;
  job.inputs = {shareReplay(*script.open(script.whole()), file)};
  PooledTrials runner(job, workers);
  Reproduction result{minimize(script, runner, options)};
  const auto& [failure, best] = std::tie(result.search.failure, result.search.best);
  if (!best) return result;
  const std::string& name = failure.verdict == Verdict::Diverged ? job.otherBuild : job.model.name;
  const auto model = name.empty() ? nullptr : models.inNewProcess(name).create();
  result.replay = replayOf(script, *best, model.get(), job.playback.forceModel, failure);
  return result;
}

Exploration exploreInWorkers(Job job, std::size_t games, Workers workers, const ModelFinder& models,
                             const ExploreHooks& hooks) {
  job.task = Task::Explore;
  workers.quiet = true;
  Exploration total;
  std::set<std::string> found;
  std::set<std::string> reported;
  WorkerPool pool(job, workers);
  pool.run(games, [&](std::size_t game, const JobResult& result) {
    const CheckResult outcome = result.outcome();
    total.ticks += outcome.ticks;
    total.commands += result.commands;
    total.rejectedCommands += result.rejectedCommands;
    hooks.onProgress(++total.games);
    if (outcome.isOk()) return true;
    ++total.failingGames;
    if (!found.insert(signatureOf(outcome)).second) return true;
    Reproduction failure = shrinkGame(job, game, outcome, workers, models);
    // Two differences may shrink to the same one.
    return !reported.insert(signatureOf(failure.search.failure)).second ||
           hooks.onFailure(game, failure);
  });
  total.unfinishedGames = pool.unfinishedItems;
  return total;
}

}  // namespace replay
