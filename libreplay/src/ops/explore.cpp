#include "ops/explore.h"

#include <set>

#include "replay/reader.h"

namespace replay {
namespace {

/// Plays the game again to get its commands, since the worker that found the failure may have died.
Reproduction shrinkGame(const Batch& batch, Job job, const GamePlan& plan, std::size_t game,
                        const CheckResult& failure) {
  const os::SharedFile file;
  const RandomGameTask task{plan, {{game, failure.failingTick.value_or(never), file.path()}}};
  if (WorkerPool(job, task, batch.workers).runOne().error) return {{failure}};
  Reader reader(os::SharedFile::read(file.path(), "game " + std::to_string(game)));
  const Script script = Script::read(reader);
  // The model is tried alone first: an earlier difference from the other build would hide its
  // crash.
  for (const std::string& otherBuild : std::set<std::string>{"", job.otherBuild}) {
    job.otherBuild = otherBuild;
    try {
      Reproduction result = minimizeScript(batch, job, script);
      if (result.replay) return result;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::Diverged) throw;
    }
  }
  return {{failure}};
}

}  // namespace

void RandomGameTask::run(WorkerContext& worker, std::size_t index, Result& result) const {
  const Job& job = worker.job;
  const ModelFactory tested = worker.buildOf(worker.models.chosenOrDefault()).model;
  const Corpus corpus{job.inputs.size(), [&](std::size_t input) { return worker.open(input); }};
  const PlayedGame game = playRandomGame(plan, copy ? copy->game : index, corpus, *tested.create(),
                                         job.playback, copy ? copy->lastTick : never);
  const Candidate& whole = game.script.whole();
  if (copy) {
    shareReplay(*game.script.open(whole), copy->sharedFile);
    return;
  }
  result = {game.failure, whole.picks.size(), game.rejectedCommands};
  if (game.failure.isOk() && !job.otherBuild.empty()) {
    auto& other = worker.kept<std::unique_ptr<Model>>();
    if (!other) other = worker.otherBuild().model.create();
    result.failure = Trial(game.script, tested, other.get(), job.playback.forceModel)
                         .run(whole, TrialMode::FromStart);
    if (isCommand(job.otherBuild)) other.reset();  // The worker keeps its process.
  }
  result.failure.ticks = whole.ticks;
}

Exploration explore(Batch& batch, const ExploreRequest& request) {
  Job& job = batch.job;
  job.model.name =
      (job.inputs.empty() ? batch.models.chosenOrDefault() : batch.models.require(*batch.open(0)))
          .name;
  batch.workers.quiet = true;
  Exploration total;
  std::set<std::string> found;
  std::set<std::string> reported;
  WorkerPool pool(job, RandomGameTask{request.plan}, batch.workers);
  pool.run(request.games, [&](std::size_t game, const JobResult<RandomGameTask::Result>& played) {
    const CheckResult outcome = played.error ? played.error->asFailure() : played.value.failure;
    total.ticks += outcome.ticks;
    total.commands += played.value.commands;
    total.rejectedCommands += played.value.rejectedCommands;
    request.onProgress(++total.games);
    if (outcome.isOk()) return true;
    ++total.failingGames;
    if (!found.insert(signatureOf(outcome)).second) return true;
    Reproduction failure = shrinkGame(batch, job, request.plan, game, outcome);
    // Two differences may shrink to the same one.
    return !reported.insert(signatureOf(failure.search.failure)).second ||
           request.onFailure(game, failure);
  });
  total.failures = reported.size();
  total.unfinishedGames = pool.unfinishedItems;
  return total;
}

void listMembers(Members& members, const Exploration& exploration) {
  members.add("games", exploration.games).add("failingGames", exploration.failingGames);
  members.add("failures", exploration.failures).add("ticks", exploration.ticks);
  members.add("commands", exploration.commands)
      .add("rejectedCommands", exploration.rejectedCommands);
  members.add("unfinishedGames", exploration.unfinishedGames);
}

}  // namespace replay
