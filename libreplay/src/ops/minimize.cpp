#include "ops/minimize.h"

#include <fmt/format.h>

#include "container/crash_record.h"
#include "edit/reframed.h"
#include "ops/result_members.h"
#include "ops/verify/verify.h"
#include "os/paths.h"
#include "replay/edit.h"
#include "search/test_command.h"
#include "verify/rollback_checks.h"

namespace replay {
namespace {

/// What a worker keeps from one trial to the next.
struct TrialState {
  std::optional<Script> script;
  ModelFactory tested;
  std::unique_ptr<Model> hosted;  // The other build, or the model that gives a test its hashes.
  std::optional<Trial> trial;
};

CheckResult outcomeOf(const JobResult<CheckResult>& trial) {
  return trial.error ? trial.error->asFailure() : trial.value;
}

class PooledTrials final : public TrialRunner {
 public:
  PooledTrials(Job job, TrialTask task, const Workers& workers)
      : job_(std::move(job)),
        task_(std::move(task)),
        workers_(workers),
        usualTimeout_(job_.model.timeout) {}

  CheckResult runAlone(const Candidate& candidate, TrialMode mode) override {
    Workers workers = workers_;
    // A failure that is no hang is confirmed in full, however slow some of its ticks are.
    if (firstVerdict_.value_or(Verdict::Timeout) != Verdict::Timeout) workers.isTimeUp = {};
    const auto item = [&](std::size_t /*index*/) { return TrialTask::Item{candidate, mode}; };
    CheckResult result = outcomeOf(WorkerPool(job_, task_, workers).runOne(item));
    if (!firstVerdict_) firstVerdict_ = result.verdict;
    return result;
  }

  bool runInOrder(std::size_t count, const std::function<Candidate(std::size_t)>& make,
                  TrialMode mode, const OnResult& onResult) override {
    if (!pool_) pool_.emplace(job_, task_, Workers{workers_.count, true, workers_.isTimeUp});
    return pool_->run(
        count,
        [&](std::size_t index, const auto& trial) { return onResult(index, outcomeOf(trial)); },
        [&](std::size_t index) {
          return TrialTask::Item{make(index), mode};
        });
  }

  void hurry(bool isHurried) override {
    const auto shorter = std::max(usualTimeout_ / 30, std::chrono::milliseconds(1000));
    job_.model.timeout = isHurried ? std::min(usualTimeout_, shorter) : usualTimeout_;
    pool_.reset();
  }

 private:
  Job job_;
  TrialTask task_;
  const Workers& workers_;
  std::chrono::milliseconds usualTimeout_;
  std::optional<WorkerPool<TrialTask>> pool_;
  std::optional<Verdict> firstVerdict_;
};

/// The game without rollbacks is the other build. Those after `last` are left out.
Reproduction minimizeRollbacks(const Batch& batch, Job job, RecordReader& reader,
                               std::optional<Tick> last, const MinimizeRequest& request) {
  job.otherBuild = job.model.name;
  Reproduction result =
      minimizeScript(batch, job, Script::read(rewound(reader), job.playback, last), request);
  if (result.search.failure.verdict == Verdict::Diverged)
    addContext(result.search.failure, "a load leaves state behind");
  return result;
}

/// The recorded crash is true of the shorter replay if it is the failure that was shrunk.
void keepCrash(const Ending& original, const Batch& batch, Reproduction& result) {
  std::optional<Crash> crash = crashOf(original);
  const CheckResult& failure = result.search.failure;
  if (!crash || failure.verdict != Verdict::Crashed || !failure.failingTick) return;
  const CheckResult before = verifyFirstReplay(batch).result;
  if (before.verdict != Verdict::Crashed || before.failingTick != crash->tick) return;
  crash->tick = failure.failingTick;
  Ending ending;
  Crashes{.fatal = crash}.storeIn(ending);
  Reframed kept(rewound(*result.replay), result.replay->header(), std::move(ending));
  result.replay = scratchCopyOf(kept);
}

Message whyNothingShrinks(const Batch& batch, bool byTest, const CheckResult& finding,
                          const VerifyReport& report) {
  if (byTest)
    return finding.cause +
           " on the replay as it is; it has to exit with 0 for one that still fails";
  if (!finding.isOk())
    return "the model fails before the first tick, whatever the commands: " + finding.cause;
  if (!batch.job.otherBuild.empty())
    return "the two builds agree on it, and neither fails; name the build that recorded it";
  if (batch.job.playback.rollbacks != Rollbacks::None) {
    return report.result.verdict == Verdict::Unchecked
               ? report.result.cause
               : "rollbacks change nothing in it, so there is nothing to shrink";
  }
  if (report.result.verdict == Verdict::Diverged) {
    return fmt::format(
               "it only differs from its recorded hashes{}, and those mean nothing once a command "
               "is gone; name the build that it passes on with ",
               atTick(report.result.failingTick)) +
           Remedy::OtherBuildSetting +
           "; in a game with rollback, `replay synctest` finds state that a load leaves behind";
  }
  if (report.summary && !report.summary->broken.empty()) {
    return "it only breaks an expectation, which any shorter replay might; name a build that meets "
           "it with " +
           Message(Remedy::OtherBuildSetting) + ", such as git:HEAD";
  }
  return "it does not fail, so there is nothing to shrink";
}

}  // namespace

void TrialTask::run(WorkerContext& worker, const Item& item, Result& result) const {
  const Job& job = worker.job;
  auto& [script, tested, hosted, trial] = worker.kept<TrialState>();
  // The input holds only the rollbacks that are to be played, even if they were made up.
  if (!script) script = Script::read(*worker.open(0), {.rollbacks = Rollbacks::AsPlayed});
  if (testCommand.empty()) {
    if (!trial) {
      const Build build = worker.buildOf(worker.models.chosenOrDefault());
      // Only a game that ends some other process can be said to have crashed in a discarded play.
      tested = job.playback.rollbacks == Rollbacks::None ? build.model : build.inNewProcess;
      if (!job.otherBuild.empty()) hosted = worker.otherBuild().model.create();
      trial.emplace(*script, tested, hosted.get(), job.playback.forceModel, job.playback.rollbacks);
    }
    result = trial->run(item.candidate, item.mode);
    return;
  }
  // The model only supplies hashes here, so its crash must not be taken for the test's answer.
  if (!hosted && !job.model.name.empty())
    hosted = worker.models.inNewProcess(job.model.name).create();
  const auto replay = replayOf(*script, item.candidate, hosted.get(), job.playback.forceModel);
  result = TestCommand(testCommand).judge(*replay, testFolder, testFormat, job.model.timeout);
}

Reproduction minimizeScript(const Batch& batch, Job job, const Script& script,
                            const MinimizeRequest& request) {
  const os::SharedFile file;
  job.inputs = {shareReplay(*script.open(script.whole()), file.path())};
  MinimizeOptions options{.byTest = !request.testCommand.empty()};
  if (request.progress) {
    options.progress = [&](const Candidate& best, std::size_t trials) {
      request.progress(best, script.whole().picks.size(), trials);
    };
  }
  std::optional<os::TemporaryFolder> testFolder;
  PooledTrials runner(job,
                      {request.testCommand, request.testFormat,
                       options.byTest ? testFolder.emplace(os::temporaryFolder()).path() : ""},
                      batch.workers);
  Reproduction result{minimize(script, runner, options)};
  const auto& [failure, best] = std::tie(result.search.failure, result.search.best);
  if (!best) return result;
  const std::string& name = failure.verdict == Verdict::Diverged ? job.otherBuild : job.model.name;
  const auto model = name.empty() ? nullptr : batch.models.inNewProcess(name).create();
  result.replay = replayOf(script, *best, model.get(), job.playback.forceModel, failure);
  return result;
}

Reproduction minimizeReplay(const Batch& batch, RecordReader& reader,
                            const MinimizeRequest& request) {
  const bool byTest = !request.testCommand.empty();
  Job job = batch.job;
  if (!byTest || batch.models.find(reader.header()))
    job.model.name = batch.models.require(reader).name;
  const Rollbacks asked = job.playback.rollbacks;
  Reproduction result;
  if (byTest || asked == Rollbacks::None)
    result = minimizeScript(batch, job, Script::read(reader, job.playback), request);
  if (result.replay && !byTest) keepCrash(reader.ending(), batch, result);
  if (result.replay) return result;
  VerifyReport report;
  if (!byTest && result.search.failure.isOk()) {
    const auto replay = makeSeekable(openInput(job, 0, batch.models));
    const ModelFactory game = batch.models.inNewProcess(job.model.name);
    CheckResult found;
    if (asked == Rollbacks::Mispredicted) {
      found = differenceByRollbacks(*replay, game, job.playback);
    } else {
      report = verifyFirstReplay(batch);
      if (asked == Rollbacks::None)
        found = findRollbackFault(*replay, game, report.result, job.playback);
    }
    if (asked == Rollbacks::AsPlayed || isFailure(found.verdict))
      result = minimizeRollbacks(batch, job, *replay, found.failingTick, request);
    if (result.replay) return result;
  }
  throw Error(ErrorCode::BadInput, batch.files.front().path,
              whyNothingShrinks(batch, byTest, result.search.failure, report));
}

void listMembers(Members& members, const Minimized& minimized) {
  members.include(minimized.failure);
  if (!minimized.best) return;
  members.add("commands", minimized.commands).add("ticks", minimized.best->ticks);
  members.add("commandsBefore", minimized.commandsBefore).add("ticksBefore", minimized.ticksBefore);
  members.add("trials", minimized.trials).add("minimal", minimized.minimal);
}

}  // namespace replay
