#include "ops/verify/explainer.h"

#include <fmt/format.h>

#include "ops/blame.h"
#include "ops/verify/baseline.h"
#include "ops/verify/likeness.h"
#include "replay/edit.h"
#include "verify/segments.h"

namespace replay {
namespace {

Message noteOnTracing(const Message& trouble) { return "It could not be traced: " + trouble + "."; }

/// Takes the exact fields into `report`, or says why the baseline cannot explain it.
std::optional<Message> takeComparison(JobResult<BaselineTask::Result>& found,
                                      VerifyReport& report) {
  if (found.error) return noteOnBaseline(found.error->asError().message());
  auto& [baseline, builds] = found.value;
  if (!baseline.isOk()) {
    return fmt::format(
        "The baseline cannot explain it, since it {} too; name a build that passes this replay.",
        baseline.verdict == Verdict::Timeout ? "hung" : nameOf(baseline.verdict));
  }
  CheckResult& result = report.result;
  if (builds.verdict == Verdict::Diverged && builds.divergence == Divergence::BetweenBuilds) {
    if (builds.failingTick != result.failingTick)
      result.commandsAround = std::move(builds.commandsAround);
    if (builds.fieldsTick) {
      result.fields = std::move(builds.fields);
      result.fieldsTick = builds.fieldsTick;
      result.suspects = {};
    }
  } else if (!builds.isOk()) {
    return noteOnBaseline(headlineOf(builds));
  }
  report.usesBaseline = true;
  return std::nullopt;
}

/// Whether the replay's own records prove that no field differs earlier than those it names.
bool knowsFirstFields(const CheckResult& result) {
  return hasExactFields(result) && result.lastAgreeingTick &&
         *result.lastAgreeingTick + 1 >= result.fieldsTick;
}

void takeLeads(JobResult<BlameResult>& found, VerifyReport& report) {
  std::vector<Message>& notes = report.result.notes;
  const CheckResult& check = found.value.check;
  Blame& blame = found.value.blame;
  if (found.error) {
    notes.push_back(noteOnTracing(found.error->asError().message()));
  } else if (check.divergence != Divergence::BetweenBuilds) {
    notes.push_back(noteOnTracing("the builds did not differ in that way again"));
  } else {
    report.wasTraced = true;
    report.leads = std::move(blame.leads);
    notes.insert(notes.end(), blame.notes.begin(), blame.notes.end());
  }
}

}  // namespace

bool Explainer::canExplain(const VerifyReport& report) const {
  const CheckResult& result = report.result;
  // A run whose failures are all excused passes, and a passing run has no use for a baseline.
  if (result.verdict != Verdict::Diverged || !result.failingTick || report.isExcused())
    return false;
  if (result.divergence == Divergence::ByRollbacks || result.divergence == Divergence::ByAi ||
      batch_.job.playback.rollbacks != Rollbacks::None)
    return false;
  if (!batch_.job.otherBuild.empty()) return result.divergence == Divergence::BetweenBuilds;
  return batch_.hasBaseline() && result.divergence != Divergence::Nondeterministic &&
         result.failure.kind != Failure::Kind::Save;
}

bool Explainer::shouldStop() const {
  return batch_.models.shouldStop && batch_.models.shouldStop();
}

// The verification has shown all that the game prints, and all notes on its replays.
Workers Explainer::quietWorkers() const {
  return {.count = batch_.workers.count, .quiet = true, .isTimeUp = batch_.models.shouldStop};
}

void Explainer::add(std::size_t position, VerifyReport report) {
  if (waiting_.empty() && !canExplain(report)) return onReport_(report);
  if (onWait) onWait(report);
  waiting_.push_back({position, std::move(report)});
}

void Explainer::finish() {
  if (waiting_.empty()) return;
  std::vector<Case*> cases;
  for (Case& each : waiting_) {
    if (canExplain(each.report)) cases.push_back(&each);
  }
  Job job = batch_.job;
  if (job.otherBuild.empty()) {
    const std::optional<Error> error = errorFrom([&] {
      job.otherBuild = batch_.baselineModel();
      cases = compareWithBaseline(job, cases);
    });
    for (Case* each : error ? std::exchange(cases, {}) : std::vector<Case*>())
      each->report.result.notes.push_back(noteOnBaseline(error->message()));
  }
  if (!cases.empty() && !shouldStop()) trace(std::move(job), cases);
  release();
}

void Explainer::release() {
  for (Case& each : std::exchange(waiting_, {})) onReport_(each.report);
}

std::vector<Explainer::Case*> Explainer::compareWithBaseline(const Job& job,
                                                             const std::vector<Case*>& cases) {
  std::vector<Case*> reproduced;
  const auto take = [&](std::size_t index, JobResult<BaselineTask::Result>& found) {
    if (shouldStop()) return false;
    if (onProgress) onProgress(index + 1, cases.size(), "compared with the baseline");
    const std::optional<Message> trouble = takeComparison(found, cases[index]->report);
    trouble ? cases[index]->report.result.notes.push_back(*trouble)
            : reproduced.push_back(cases[index]);
    const bool hangs = found.value.baseline.verdict == Verdict::Timeout ||
                       (found.error && found.error->asError().code() == ErrorCode::Timeout);
    // Every further replay might wait for the whole timeout again.
    for (Case* later : std::span(cases).subspan(hangs ? index + 1 : cases.size()))
      later->report.result.notes.push_back(noteOnBaseline("it hung on an earlier replay"));
    return !hangs;
  };
  const auto itemAt = [&](std::size_t index) {
    const CheckResult& result = cases[index]->report.result;
    return BaselineTask::Item{cases[index]->position, result.failingTick.value(),
                              !knowsFirstFields(result)};
  };
  WorkerPool(job, BaselineTask(), quietWorkers()).run(cases.size(), take, itemAt);
  return reproduced;
}

void Explainer::trace(Job job, const std::vector<Case*>& cases) {
  std::vector<VerifyReport*> reports;
  reports.reserve(cases.size());
  for (Case* each : cases) reports.push_back(&each->report);
  const std::vector<std::size_t> chosen = chooseUnlike(reports, mostTraced);
  const auto take = [&](std::size_t index, JobResult<BlameResult>& found) {
    if (shouldStop()) return false;
    if (onProgress) onProgress(index + 1, chosen.size(), "traced");
    takeLeads(found, *reports[chosen[index]]);
    return true;
  };
  const std::optional<Error> error = errorFrom([&] {
    // What a build does after the failing tick, even a crash, has no bearing on the failure.
    std::deque<os::SharedFile> starts;
    job.inputs.clear();
    for (const std::size_t index : chosen) {
      const auto whole = makeSeekable(openInput(batch_.job, cases[index]->position, batch_.models));
      const auto start = readSegment(*whole, {.last = reports[index]->result.failingTick});
      job.inputs.push_back(shareReplay(*start, starts.emplace_back().path()));
    }
    WorkerPool(job, BlameTask(), quietWorkers()).run(chosen.size(), take);
  });
  for (const std::size_t index : error ? chosen : std::vector<std::size_t>())
    reports[index]->result.notes.push_back(noteOnTracing(error->message()));
  groupWithTraced(reports, chosen);
}

}  // namespace replay
