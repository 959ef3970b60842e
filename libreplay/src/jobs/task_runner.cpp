#include "jobs/task_runner.h"

#include "convert/formats.h"
#include "core/error_from.h"
#include "jobs/in_place.h"
#include "os/paths.h"
#include "replay/edit.h"
#include "search/minimize.h"
#include "search/test_command.h"
#include "verify/evidence.h"
#include "verify/verifier.h"

namespace replay {

TaskRunner::TaskRunner(const Job& job, std::vector<ModelFactory> builtInModels,
                       Heartbeat& heartbeat, std::function<void(const JobResult&)> onProgress)
    : job_(job),
      models_(std::move(builtInModels), job.model, job.playback.forceModel),
      heartbeat_(heartbeat),
      onProgress_(std::move(onProgress)),
      note_([this](const Message& text) { result_.notes.push_back(text); }) {
  models_.isolatesPlugins = false;
}

void TaskRunner::loadPlugin() {
  if (!isPluginPath(job_.model.name)) return;
  heartbeat_.set(Heartbeat::Running | Heartbeat::Starting);
  // Each item meets the same error again, and reports it.
  errorFrom([&] { static_cast<void>(models_.named(job_.model.name)); });
  heartbeat_.set(0);
}

JobResult TaskRunner::run(const JobItem& item) {
  using Seconds = std::chrono::duration<double>;
  const auto start = std::chrono::steady_clock::now();
  result_ = {};
  if (const std::optional<Error> error = errorFrom([&] { doTask(item); }))
    result_.error = {error->problem(), heartbeat_.tick()};
  heartbeat_.tickPlusOne = 0;
  endGames();
  for (const auto& keeper : keepers_)
    result_.startSeconds += Seconds(std::exchange(keeper->timeToStart, {})).count();
  result_.seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  return std::move(result_);
}

void TaskRunner::endGames() {
  if (job_.isolatesItems()) {
    for (const auto& keeper : keepers_) keeper->idle.reset();
    return;
  }
  CheckResult& found = result_.sync ? result_.sync->result : result_.check;
  // A divergence from the recording has been seen again on a new process.
  const bool isConfirmed = !result_.sync && found.verdict == Verdict::Diverged &&
                           found.divergence != Divergence::Nondeterministic;
  if (std::exchange(hasPlayed_, true) && job_.reusesProcess && !isConfirmed &&
      (isFailure(found.verdict) || found.verdict == Verdict::Incompatible)) {
    found.notes.emplace_back(
        "Its process had played other replays. If it passes alone, the game leaks state from one "
        "into the next; let start reset everything.");
  }
}

void TaskRunner::doTask(const JobItem& item) {
  switch (job_.task) {
    case Task::Verify:
      verifyInput(item.index);
      return lookPastExcuses(item.index);
    case Task::VerifySegment:
      return verifySegment(item.index);
    case Task::SyncTest:
      return syncTestInput(item.index);
    case Task::Bless:
    case Task::Migrate:
      return rewriteInput(item.index);
    case Task::Convert:
      return convertInput(item.index);
    case Task::Try:
      return tryCandidate(item);
    case Task::Explore:
      return playGame(item);
  }
}

std::unique_ptr<RecordReader> TaskRunner::open(std::size_t index) {
  return openInput(job_, index, models_, note_);
}

Build TaskRunner::buildOf(const ModelFactory& model, bool isOtherBuild) {
  if (isCommand(model.name)) {
    const std::shared_ptr<ProcessKeeper>& keeper = keepers_.at(isOtherBuild ? 1 : 0);
    const ModelFactory kept = models_.kept(model.name, keeper);
    // The new process replaces the old, since two of a game may fight over a lock or a port.
    const auto replacing = [kept, keeper] {
      keeper->dropUsedProcess();
      return kept.create();
    };
    return {watched(kept, heartbeat_), watched({model.name, replacing}, heartbeat_)};
  }
  const auto inNewProcess = [this, name = model.name] {
    return models_.inNewProcess(name).create();
  };
  return {watched(model, heartbeat_), watched({model.name, inNewProcess}, heartbeat_)};
}

Build TaskRunner::otherBuild() { return buildOf(models_.inNewProcess(job_.otherBuild), true); }

Model* TaskRunner::otherInstance() {
  if (!hostedInstance_ && !job_.otherBuild.empty()) hostedInstance_ = otherBuild().model.create();
  return hostedInstance_.get();
}

CheckResult TaskRunner::verifyWatched(RecordReader& reader, const Build& build,
                                      const std::function<std::unique_ptr<RecordReader>()>& reopen,
                                      std::span<const Expectation> expectations,
                                      const std::function<void(CheckResult&, Model&)>& ifOk) {
  const VerifyOptions options{job_.playback, job_.everyKeyframe};
  const auto report = [&](const CheckResult& soFar, Simulation& /*simulation*/) {
    result_.check = soFar;
    onProgress_(result_);
    return true;
  };
  auto model = build.model.create();
  if (job_.wantsSchema) result_.commandSchema = model->info().commandSchema;
  OutcomeWatcher watcher(expectations, reader);
  CheckResult result =
      verifyOnce(reader, *model, options, {.onDivergence = report, .watcher = &watcher});
  if (!isUnplayable(result.verdict)) result_.outcomes = watcher.finish(reader);
  if (result.isOk() && ifOk) ifOk(result, *model);
  if (options.everyKeyframe && foundNoFault(result.verdict)) {
    checkSaves(result, *reopen(), *model, options.playback);
    return result;
  }
  model.reset();
  if (result.verdict != Verdict::Diverged) return result;
  const auto error = errorFrom(
      [&] { explainBySecondRun(result, *reopen(), *build.inNewProcess.create(), options); });
  if (error)
    result.notes.push_back("A second run, to rule out nondeterminism, failed: " + error->message());
  return result;
}

void TaskRunner::verifyInput(std::size_t index) {
  const auto reopen = [&] { return open(index); };
  const std::vector<Expectation>& expectations = job_.inputs.at(index).expectations;
  const auto openToWatch = [&] {
    return expectations.empty() ? open(index) : makeSeekable(open(index));
  };
  const auto reader = openToWatch();
  const Build build = buildOf(models_.require(*reader));
  CheckResult& result = result_.check;
  if (job_.otherBuild.empty()) {
    result = verifyWatched(*reader, build, reopen, expectations);
    if (result_.outcomes) judgeOutcomes(result, *result_.outcomes);
    return;
  }
  const CheckResult builds = compareBuilds(*reader, build.model, otherBuild(), job_.playback);
  // The comparison has used this process, which must not sway the verdict on the recording.
  const Build unused{job_.reusesProcess ? build.model : build.inNewProcess, build.inNewProcess};
  result = builds.isOk() ? verifyWatched(*openToWatch(), unused, reopen, expectations) : builds;
  if (builds.isOk() && result.verdict == Verdict::Diverged) {
    addContext(result, "the two builds agree, but not with the recording");
  } else if (builds.isOk() && result.verdict == Verdict::Unchecked &&
             result.keyframesSkipped == 0) {
    // The other build stands in for the hashes that the replay lacks.
    result = builds;
    result.hashesChecked = builds.ticks;
    settleVerdict(result);
  }
  if (result_.outcomes) judgeOutcomes(result, *result_.outcomes);
}

/// A failure that is excused must not hide a later one that is not.
void TaskRunner::lookPastExcuses(std::size_t index) {
  const JobInput& input = job_.inputs.at(index);
  VerifyHooks hooks;
  for (Verdict last = result_.check.verdict; std::ranges::count(input.excused, last) > 0;) {
    if (isCrashOrHang(last)) return;
    (last == Verdict::Diverged ? hooks.ignoresRecording : hooks.ignoresInvariants) = true;
    const auto reader = makeSeekable(open(index));
    OutcomeWatcher watcher(std::span(input.expectations)
                               .first(hooks.ignoresInvariants ? 0 : input.expectations.size()),
                           *reader);
    hooks.watcher = &watcher;
    const auto model = buildOf(models_.require(*reader)).inNewProcess.create();
    CheckResult later = verifyOnce(*reader, *model, {job_.playback}, hooks);
    const Outcomes outcomes = watcher.finish(*reader);
    judgeOutcomes(later, outcomes);
    last = later.verdict;
    if (!isFailure(last) || std::ranges::count(input.excused, last) > 0) continue;
    later.notes.push_back("Before that it " + headlineOf(result_.check) + ".");
    result_.check = std::move(later);
    result_.outcomes = outcomes;
  }
}

void TaskRunner::verifySegment(std::size_t index) {
  if (!onlyInput_) onlyInput_ = open(0);
  const Segment& segment = job_.segments.at(index);
  const auto openSegment = [&] { return readSegment(*onlyInput_, segment); };
  // The next segment starts from the recorded save, which may hold more than the view.
  const auto compareSaves = [&](CheckResult& result, Model& model) {
    if (!segment.last) return;
    onlyInput_->seek(*segment.last);
    const TickRecord* record = onlyInput_->next();
    if (record != nullptr && record->keyframe != nullptr && model.save() != record->keyframe->save)
      result.verdict = Verdict::Unchecked;
  };
  result_.check = verifyWatched(*openSegment(), buildOf(models_.require(*onlyInput_)), openSegment,
                                {}, compareSaves);
}

void TaskRunner::syncTestInput(std::size_t index) {
  const auto reader = makeSeekable(open(index));
  SyncOptions options = job_.sync;
  options.earlierRun = job_.inputs.at(index).earlierRun;
  // With a reused process, one wait stands for all, as one start does.
  if (job_.reusesProcess && heartbeat_.hasWaitedForClock.exchange(true))
    options.waitsForClock = false;
  result_.sync = syncTest(*reader, buildOf(models_.require(*reader)), job_.playback, options,
                          [&](const SyncReport& soFar) {
                            result_.sync = soFar;
                            onProgress_(result_);
                          });
}

void TaskRunner::rewriteInput(std::size_t index) {
  const bool isInPlace = job_.output.sharedFile.empty();
  std::optional<InPlace> inPlace;
  if (isInPlace) inPlace.emplace(job_, index, os::stampOf(job_.inputs.at(index).name));
  const auto reader = makeSeekable(open(index));
  const Build build = buildOf(models_.require(*reader));
  const CheckResult builds = differenceFromOtherBuild(*reader, build);
  BlessOptions options = job_.bless;
  options.alwaysWrite = !isInPlace;
  options.waitsForClock = options.waitsForClock && !heartbeat_.hasWaitedForClock;
  const auto write = [&](RecordReader& renewed) {
    if (inPlace) return inPlace->write(renewed, skipToEnding(*reader));
    Writer writer(os::SharedFile::write(job_.output.sharedFile), renewed.header());
    copy(renewed, writer);
  };
  const BlessHooks hooks{write,
                         [&](const Blessing& soFar) {
                           result_.migration = {soFar};
                           onProgress_(result_);
                         },
                         job_.inputs.at(index).expectations};
  result_.migration = job_.task == Task::Migrate
                          ? migrate(*reader, build, job_.playback, job_.migrate, options, hooks)
                          : Migration{bless(*reader, build, job_.playback, options, hooks)};
  Blessing& blessing = result_.migration->blessing;
  blessing.written = blessing.written && !job_.output.isDryRun;
  if (Changes& changes = blessing.changes; changes.any() && !builds.fields.listed.empty()) {
    changes.cause = shapeOfPath(builds.fields.listed.front().path);
    changes.causeIsExact = true;
    changes.fields = builds.fields;
    changes.fieldsTick = builds.fieldsTick;
  }
  if (blessing.changes.any() && blessing.refusal.isOk()) heartbeat_.hasWaitedForClock = true;
}

/// The first difference from the other build, if that is also the first from the recording.
CheckResult TaskRunner::differenceFromOtherBuild(RecordReader& reader, const Build& build) {
  if (job_.otherBuild.empty()) return {};
  const CheckResult recorded = verifyOnce(rewound(reader), *otherBuild().model.create(),
                                          {{.forceModel = job_.playback.forceModel}});
  requirePlayable(recorded);
  if (foundNoFault(recorded.verdict))
    return compareBuilds(rewound(reader), build.model, otherBuild(), job_.playback);
  note_(reader.name() + ": " + Remedy::OtherBuild +
        " does not pass it either, so it cannot tell the exact cause");
  return {};
}

void TaskRunner::convertInput(std::size_t index) {
  const JobOutput& output = job_.output;
  const std::string& path = output.paths.at(index);
  if (path.empty()) return;
  const auto reader = open(index);
  if (output.isDryRun) return;
  if (output.createsFolders) os::createFolders(os::folderOf(path));
  const WriteOptions options{output.format, output.compression, output.overwrite,
                             reader->tickCount(), note_};
  copy(*reader, *createReplay(path, reader->header(), options));
  result_.check.complete = reader->ending().complete;
  for (const UnknownBlock& block : reader->ending().unknownBlocks) {
    if (!block.safeToCopy) result_.droppedBlockTypes.push_back(block.type);
  }
}

void TaskRunner::tryCandidate(const JobItem& item) {
  const bool forceModel = job_.playback.forceModel;
  if (!script_) script_ = Script::read(*open(0));
  if (job_.testCommand.empty()) {
    if (!trial_) {
      tested_ = buildOf(models_.chosenOrDefault()).model;
      trial_.emplace(*script_, tested_, otherInstance(), forceModel);
    }
    result_.check = trial_->run(item.candidate, item.mode);
    return;
  }
  // The model only supplies hashes here, so its crash must not be taken for the test's answer.
  if (!hostedInstance_ && !job_.model.name.empty())
    hostedInstance_ = models_.inNewProcess(job_.model.name).create();
  const auto replay = replayOf(*script_, item.candidate, hostedInstance_.get(), forceModel);
  result_.check =
      TestCommand(job_.testCommand)
          .judge(*replay, job_.output.paths.at(0), job_.output.format, job_.model.timeout);
}

void TaskRunner::playGame(const JobItem& item) {
  const ModelFactory tested = buildOf(models_.chosenOrDefault()).model;
  const Corpus corpus{job_.inputs.size(), [&](std::size_t index) { return open(index); }};
  const PlayedGame game = playRandomGame(job_.plan, item.index, corpus, *tested.create(),
                                         job_.playback, item.saveUpTo.value_or(never));
  const Candidate& whole = game.script.whole();
  if (item.saveUpTo) {
    Writer writer(os::SharedFile::write(job_.output.sharedFile), game.script.header());
    copy(*game.script.open(whole), writer);
    return;
  }
  result_.check = game.failure;
  if (game.failure.isOk() && otherInstance() != nullptr) {
    result_.check = Trial(game.script, tested, otherInstance(), job_.playback.forceModel)
                        .run(whole, TrialMode::FromStart);
    if (isCommand(job_.otherBuild)) hostedInstance_.reset();  // Its process is kept.
  }
  result_.check.ticks = whole.ticks;
  result_.commands = whole.picks.size();
  result_.rejectedCommands = game.rejectedCommands;
}

}  // namespace replay
