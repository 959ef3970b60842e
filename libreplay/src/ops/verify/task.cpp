#include "ops/verify/task.h"

#include "core/error_from.h"
#include "ops/verify/ai_effects.h"
#include "replay/edit.h"
#include "verify/evidence.h"
#include "verify/rollback_checks.h"
#include "verify/verifier.h"

namespace replay {
namespace {

/// The verification of one item.
struct ItemVerifier {
  const VerifyTask& task;
  WorkerContext& worker;
  VerifyTask::Result& found;

  /// Makes a run of `reader` take the values that are to be printed.
  VerifyHooks takingValues(VerifyHooks hooks, RecordReader& reader) {
    if (task.printed.empty()) return hooks;
    hooks.pauseAt = reader.header().firstTick + (reader.tickCount().value_or(0) - 1);
    hooks.onPause = [this](Simulation& simulation) {
      found.values = FinalValues::of(simulation.model(), task.printed);
    };
    return hooks;
  }

  /// A check stops at a divergence, so the game has to play once more to reach its final state.
  void settleValues(std::size_t index) {
    CheckResult& result = found.check;
    if (!found.values && result.verdict == Verdict::Diverged) {
      const auto error = errorFrom([&] {
        const auto reader = makeSeekable(worker.open(index));
        verifyOnce(*reader, *worker.buildFor(*reader).inNewProcess.create(), {worker.job.playback},
                   takingValues({.ignoresRecording = true}, *reader));
      });
      if (error) result.notes.push_back("A run for the final values failed: " + error->message());
    }
    if (!found.values || found.values->problem.empty()) return;
    if (!result.isOk()) return result.notes.push_back(found.values->problem + ".");
    result.verdict = Verdict::Unchecked;
    result.cause = found.values->problem;
  }

  CheckResult play(RecordReader& reader, const Build& build,
                   const std::function<std::unique_ptr<RecordReader>()>& reopen,
                   std::span<const Expectation> expectations,
                   const std::function<void(CheckResult&, Model&)>& ifOk = {}) {
    const VerifyOptions options{worker.job.playback, task.everyKeyframe};
    const auto report = [&](const CheckResult& soFar, Simulation& /*simulation*/) {
      found.check = soFar;
      worker.reportProgress();
      return true;
    };
    auto model = build.model.create();
    if (task.wantsSchema) found.commandSchema = model->info().commandSchema;
    ExpectationWatcher watcher(expectations, reader);
    CheckResult result =
        verifyOnce(reader, *model, options,
                   takingValues({.onDivergence = report, .watcher = &watcher}, reader));
    if (!isUnplayable(result.verdict)) found.summary = watcher.finish(reader);
    if (result.isOk() && ifOk) ifOk(result, *model);
    if (options.everyKeyframe && foundNoFault(result.verdict)) {
      checkSaves(result, *reopen(), *model, options.playback);
      return result;
    }
    if (result.verdict == Verdict::Diverged && worker.job.otherBuild.empty())
      found.engines = enginesIfDiffering(reader.header(), *model);
    model.reset();
    if (result.verdict != Verdict::Diverged) return result;
    const auto error = errorFrom(
        [&] { explainBySecondRun(result, *reopen(), *build.inNewProcess.create(), options); });
    if (error)
      result.notes.push_back("A second run, to rule out nondeterminism, failed: " +
                             error->message());
    return result;
  }

  Build buildFor(const RecordReader& replay) {
    found.versions.recorded = replay.header().model.version;
    return notingVersion(worker.buildFor(replay), found.versions, worker.reportProgress);
  }

  /// Damage has become the verdict by now.
  void takeRecordedCrash(RecordReader& reader) {
    errorFrom([&] {
      while (reader.next() != nullptr) {
      }
      found.recordedCrash = crashOf(reader.ending());
    });
  }

  void verifyInput(std::size_t index) {
    const Job& job = worker.job;
    const auto reopen = [&] { return worker.open(index); };
    const std::vector<Expectation>& expectations = job.inputs.at(index).expectations;
    const auto openToWatch = [&] {
      return expectations.empty() && task.printed.empty() ? reopen() : makeSeekable(reopen());
    };
    auto reader = openToWatch();
    const Build build = buildFor(*reader);
    const auto open = [&]() -> RecordReader& { return *(reader = reopen()); };
    CheckResult& result = found.check;
    if (job.otherBuild.empty()) {
      // Only a game that ends some other process can be said to have crashed in a discarded play.
      const bool isPlain = job.playback.rollbacks == Rollbacks::None;
      result = play(*reader, {isPlain ? build.model : build.inNewProcess, build.inNewProcess},
                    reopen, expectations);
      takeRecordedCrash(*reader);
      if (const auto error = errorFrom(
              [&] { explainByRollbacks(result, open, build.inNewProcess, job.playback); }))
        result.notes.push_back("A run to see what its rollbacks do failed: " + error->message());
      // This run only tries an idea, so its own failure says nothing about the replay.
      errorFrom([&] { explainByAis(result, reopen, build.inNewProcess, job.playback); });
      return;
    }
    takeRecordedCrash(*reader);
    const auto isDoubtful = [&](const CheckResult& first) {
      return first.divergence == Divergence::Nondeterministic && !job.reusesProcess;
    };
    const CheckResult builds =
        compareBuildsWithRetry(open, build, worker.otherBuild(), job.playback, isDoubtful);
    // The comparison has used this process, which must not sway the verdict on the recording.
    const Build unused{job.reusesProcess ? build.model : build.inNewProcess, build.inNewProcess};
    result = builds.isOk() ? play(*openToWatch(), unused, reopen, expectations) : builds;
    if (builds.isOk() && result.verdict == Verdict::Diverged) {
      addContext(result, "the two builds agree, but not with the recording");
    } else if (builds.isOk() && result.verdict == Verdict::Unchecked &&
               result.keyframesSkipped == 0) {
      // The other build stands in for the hashes that the replay lacks.
      result = builds;
      result.hashesChecked = builds.ticks;
      settleVerdict(result);
    }
  }

  /// A failure that is excused must not hide a later one that is not.
  void lookPastExcuses(std::size_t index) {
    const JobInput& input = worker.job.inputs.at(index);
    VerifyHooks hooks;
    for (Verdict last = found.check.verdict; std::ranges::count(input.excused, last) > 0;) {
      if (isCrashOrHang(last)) return;
      (last == Verdict::Diverged ? hooks.ignoresRecording : hooks.ignoresInvariants) = true;
      const auto reader = makeSeekable(worker.open(index));
      ExpectationWatcher watcher(
          std::span(input.expectations)
              .first(hooks.ignoresInvariants ? 0 : input.expectations.size()),
          *reader);
      hooks.watcher = &watcher;
      const auto model = worker.buildFor(*reader).inNewProcess.create();
      CheckResult later = verifyOnce(*reader, *model, {worker.job.playback}, hooks);
      const RunSummary summary = watcher.finish(*reader);
      judgeExpectations(later, summary);
      last = later.verdict;
      if (!isFailure(last) || std::ranges::count(input.excused, last) > 0) continue;
      later.notes.push_back("Before that it " + headlineOf(found.check) + ".");
      found.check = std::move(later);
      found.summary = summary;
    }
  }

  void verifySegment(const Segment& segment) {
    auto& replay = worker.kept<std::unique_ptr<RecordReader>>();
    if (!replay) replay = worker.open(0);
    const auto openSegment = [&] { return readSegment(*replay, segment); };
    // The next segment starts from the recorded save, which may hold more than the view.
    const auto compareSaves = [&](CheckResult& result, Model& model) {
      if (!segment.last) return;
      replay->seek(*segment.last);
      const TickRecord* record = replay->next();
      if (record != nullptr && record->keyframe != nullptr &&
          model.save() != record->keyframe->save)
        result.verdict = Verdict::Unchecked;
    };
    found.check = play(*openSegment(), buildFor(*replay), openSegment, {}, compareSaves);
  }
};

}  // namespace

CheckResult compareBuildsWithRetry(const std::function<RecordReader&()>& open, const Build& tested,
                                   const Build& other, const PlaybackOptions& options,
                                   const std::function<bool(const CheckResult&)>& isDoubtful) {
  CheckResult first = compareBuilds(open(), tested.model, other, options);
  if (!isDoubtful(first)) return first;
  return compareBuilds(open(), tested.inNewProcess, {other.inNewProcess, other.inNewProcess},
                       options);
}

void VerifyTask::run(WorkerContext& worker, std::size_t index, Result& result) const {
  ItemVerifier verifier{*this, worker, result};
  if (segments.empty()) {
    verifier.verifyInput(index);
    if (result.summary) judgeExpectations(result.check, *result.summary);
    verifier.lookPastExcuses(index);
    if (!printed.empty()) verifier.settleValues(index);
  } else {
    verifier.verifySegment(segments.at(index));
  }
  // A divergence from the recording has been seen again on a new process.
  if (result.check.verdict != Verdict::Diverged ||
      result.check.divergence == Divergence::Nondeterministic)
    worker.noteIfProcessWasUsed(result.check);
}

}  // namespace replay
