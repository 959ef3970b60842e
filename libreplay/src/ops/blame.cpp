#include "ops/blame.h"

#include <fmt/format.h>

#include <chrono>
#include <set>

#include "blame/math_calls.h"
#include "blame/source_file.h"
#include "blame/tracing.h"
#include "core/error_from.h"
#include "core/field_path.h"
#include "edit/filter_reader.h"
#include "ops/result_members.h"
#include "ops/verify/baseline.h"
#include "os/own_process.h"
#include "replay/edit.h"
#include "sim/states.h"
#include "symbols/symbols.h"
#include "verify/evidence.h"
#include "verify/rollback_checks.h"
#include "verify/segments.h"
#include "verify/stack_signature.h"
#include "verify/verifier.h"

namespace replay {
namespace {

/// One field of each shape comes first, since a hundred units' positions tell no more than one.
std::vector<std::string> pathsToTrace(const FieldDifferences& fields) {
  constexpr std::size_t most = 12;
  std::vector<std::string> paths;
  std::vector<std::string> repeats;
  std::set<std::string> shapes;
  for (const FieldDifference& field : fields.listed)
    (shapes.insert(shapeOfPath(field.path)).second ? paths : repeats).push_back(field.path);
  paths.insert(paths.end(), repeats.begin(), repeats.end());
  paths.resize(std::min(paths.size(), most));
  return paths;
}

class Blamer {
 public:
  Blamer(const Job& job, std::size_t index, const ModelFinder& models, const BlameRequest& request)
      : request_(request),
        replay_(makeSeekable(openInput(job, index, models))),
        tested_{[&job, index, &models] { return openInput(job, index, models); }, job.playback,
                models.inFreshState(models.require(*replay_).name)},
        models_(models) {
    result_.versions.recorded = replay_->header().model.version;
    tested_.build = notingVersion(tested_.build, result_.versions);
    if (!job.otherBuild.empty())
      pair_.emplace(ReplayedBuild{tested_.open, job.playback, models.inFreshState(job.otherBuild)},
                    tested_);
  }

  BlameResult run() {
    if (tested_.playback.rollbacks != Rollbacks::None) {
      check_ = differenceByRollbacks(*replay_, tested_.build, tested_.playback);
      pairWithPlainRun();
    }
    if (request_.tick) {
      lookAt(*request_.tick);
    } else {
      findFailure();
    }
    if (!blame_.tick) return result_;
    noteIfPredicted();
    if (isCrashOrHang(check_.verdict) && request_.field.empty()) {
      addStop();
    } else {
      trace();
    }
    return result_;
  }

 private:
  [[nodiscard]] Tick startTick() const { return replay_->header().firstTick - 1; }
  [[nodiscard]] bool buildsDiffer() const { return check_.comparesBuilds; }

  void pairWithPlainRun() {
    pair_.emplace(ReplayedBuild{tested_.open, withoutRollbacks(tested_.playback),
                                models_.inFreshState(tested_.build.name)},
                  tested_);
    result_.rollbacks = tested_.playback.rollbacks;
    blame_.notes = check_.notes;
  }

  /// Takes a failure that only rollbacks explain, if there is one.
  void tryRollbacks() {
    CheckResult found = findRollbackFault(*replay_, tested_.build, check_, tested_.playback);
    if (found.isOk()) return;
    check_ = std::move(found);
    pairWithPlainRun();
  }

  void noteIfPredicted() {
    if (!check_.failingTick) return;
    const Message note = noteOnPredicted(*check_.failingTick);
    if (std::ranges::count(check_.notes, note) > std::ranges::count(blame_.notes, note))
      blame_.notes.push_back(note);
  }

  void lookAt(Tick tick) {
    const Tick last = startTick() + replay_->tickCount().value_or(0);
    if (tick <= startTick() || tick > last) {
      throw Error(ErrorCode::OutOfRange, replay_->name(),
                  fmt::format("it has no tick {}; name one from {} to {}", tick.value,
                              startTick().value + 1, last.value));
    }
    if (pair_) {
      check_ = pair_->differenceAt(tick);
      if (check_.isOk()) blame_.notes.emplace_back("The two builds agree at this tick.");
    } else if (request_.field.empty()) {
      throw Error(ErrorCode::BadInput, Message("one build at one tick has nothing to compare; ") +
                                           Remedy::NameField + ", or " + Remedy::NameOtherBuild);
    }
    blame_.tick = tick;
    blame_.fields = check_.fields;
  }

  void findFailure() {
    const bool isPlain = result_.rollbacks == Rollbacks::None;
    if (pair_ && isPlain) check_ = pair_->firstDifference();
    if (foundNoFault(check_.verdict)) {
      check_ = verify(rewound(*replay_), *tested_.build.create(), {tested_.playback});
      if (isPlain) tryRollbacks();
      if (pair_ && result_.rollbacks == Rollbacks::None && check_.verdict == Verdict::Diverged)
        addContext(check_, "the two builds agree, but not with the recording");
    }
    requirePlayable(check_);
    if (!isFailure(check_.verdict) && !request_.field.empty()) {
      throw Error(ErrorCode::BadInput, replay_->name(),
                  Message("it does not fail, so there is no tick to look at; ") + Remedy::NameTick);
    }
    if (!isFailure(check_.verdict)) return;
    // History shows a difference at its very tick, where the hashes may show it only later.
    blame_.tick =
        std::min(check_.failingTick.value_or(startTick()), check_.fieldsTick.value_or(never));
    if (check_.fieldsTick == blame_.tick) blame_.fields = check_.fields;
    if (buildsDiffer() && !request_.field.empty()) followField();
  }

  /// Moves on to the first tick at which the field that was asked for differs.
  void followField() {
    if (isListed(request_.field)) return;
    const Tick first = *blame_.tick;
    const std::optional<Tick> tick = pair_->firstDifferenceIn(request_.field, first);
    if (!tick) {
      blame_.notes.emplace_back(request_.field + " never differs between the builds.");
      check_.comparesBuilds = false;
    } else if (tick != first) {
      blame_.notes.emplace_back(
          fmt::format("Other fields differ earlier, at tick {}.", first.value));
      blame_.tick = tick;
      blame_.fields = pair_->differenceAt(*tick).fields;
    }
  }

  [[nodiscard]] bool isListed(const std::string& path) const {
    return std::ranges::count(blame_.fields.listed, path, &FieldDifference::path) > 0;
  }

  void addStop() {
    Stack stack = check_.failure.stack;
    std::erase_if(stack, std::not_fn(isGameCode));
    if (stack.empty()) {
      blame_.notes.emplace_back("The game gave no stack.");
      return;
    }
    const bool hangs = check_.verdict == Verdict::Timeout;
    const auto add = [&](const Stack& from, const char* why) {
      const std::string source(SourceFile(from.front().file).textOf(from.front().line));
      blame_.leads.push_back({Lead::Kind::Stopped, from, why, source});
    };
    if (const Stack caller = withoutErrorHelpers(stack); !hangs && caller != stack)
      add(caller, "it raises the error here");
    add(stack, hangs ? "it hangs here" : "it crashes here");
  }

  /// Throws unless the state has the field, before the tick or after it.
  void requireField() {
    FieldPath path(request_.field);
    Snapshot state;
    const auto hasField = [&](Tick tick) {
      state = tested_.snapshotAt(tick);
      return state.view && path.valueIn({state.schema, *state.view});
    };
    if (isListed(request_.field) || hasField(std::max(*blame_.tick - 1, startTick())) ||
        hasField(*blame_.tick))
      return;
    throw Error(
        ErrorCode::BadInput, replay_->name(),
        fmt::format(
            "the state has no field {} at tick {}; {}", request_.field, blame_.tick->value,
            state.view ? path.adviceFor({state.schema, *state.view}) : "the game shows no state"));
  }

  /// If the builds differ before their first step, it is their start that has to be traced.
  void preferStart(TracedTick& traced) {
    if (request_.tick || traced.tick != startTick() + 1) return;
    FieldDifferences fields = pair_->differenceAt(startTick()).fields;
    if (fields.empty()) return;
    blame_.notes.emplace_back("The builds differ already when the game has started.");
    traced.tick = startTick();
    blame_.fields = std::move(fields);
  }

  /// A Python game may loop over a set in another order in each process, with no harm to its state.
  void steadyHashOrder() {
    if (os::environmentVariable("PYTHONHASHSEED") || !pair_->engines[Now].name.empty()) return;
    models_.environment = {{"PYTHONHASHSEED", "0"}};
    for (ReplayedBuild& each : pair_->builds) each.build = models_.inNewProcess(each.build.name);
  }

  /// Where the fields of the tick are not known: those that the game wrote in it, likeliest first.
  [[nodiscard]] const FieldDifferences& guessedFields() const {
    return check_.suspects.empty() ? check_.fields : check_.suspects;
  }

  /// Returns whether a call of Math explains why two JavaScript engines differ at `tick`.
  bool blameEngines(Tick tick) {
    if (!buildsDiffer() || check_.divergence != Divergence::BetweenBuilds ||
        !pair_->enginesDiffer())
      return false;
    return addMathLeads(blame_, tick, *pair_, [&](const std::string& name, auto environment) {
      ModelFinder models = models_;
      models.environment = std::move(environment);
      return models.inFreshState(name);
    });
  }

  void trace() {
    TracedTick traced{*blame_.tick};
    if (buildsDiffer()) preferStart(traced);
    if (!request_.field.empty()) {
      requireField();
      traced.fields = {request_.field};
    } else {
      traced.fields = pathsToTrace(blame_.fields.empty() ? guessedFields() : blame_.fields);
    }
    if (!traced.fields.empty()) blame_.field = traced.fields.front();
    if (blameEngines(traced.tick)) return;
    traced.statesAgree = pair_ && request_.tick && check_.isOk() && request_.field.empty();
    if (buildsDiffer() || traced.statesAgree) {
      if (check_.divergence != Divergence::Nondeterministic) steadyHashOrder();
      addLeads(blame_, traced, *pair_);
    }
    if (blame_.leads.empty() && !traced.fields.empty()) addWriters(blame_, traced, tested_);
    explainGaps(traced);
  }

  void explainGaps(const TracedTick& traced) {
    std::vector<Message>& notes = blame_.notes;
    const bool isGuess = blame_.fields.empty() && request_.field.empty() && !traced.fields.empty();
    if (isGuess) {
      notes.emplace_back("The replay holds no state for this tick, so these fields are a guess: " +
                         (check_.suspects.empty()
                              ? fmt::format("they differ at tick {}.", check_.fieldsTick->value)
                              : "the tick changed them."));
    }
    if (!request_.tick && !buildsDiffer() && check_.lastAgreeingTick &&
        *check_.lastAgreeingTick + 1 < traced.tick && blame_.fields.empty()) {
      notes.emplace_back(
          fmt::format("The replay has no hashes after tick {}, so the fault may be earlier.",
                      check_.lastAgreeingTick->value));
    }
    if (blame_.leads.empty() && traced.fields.empty() && !buildsDiffer() && !check_.isOk())
      notes.push_back(Message("No field is known to differ; ") + Remedy::NameField + ".");
    if (!pair_ && check_.verdict == Verdict::Diverged) {
      notes.push_back(Message("To find where two builds part, ") + Remedy::NameOtherBuild + ".");
    }
  }

  const BlameRequest& request_;
  std::unique_ptr<RecordReader> replay_;
  ReplayedBuild tested_;
  std::optional<BuildPair> pair_;
  ModelFinder models_;
  BlameResult result_;
  CheckResult& check_ = result_.check;
  Blame& blame_ = result_.blame;
};

/// Tries mispredictions on ever longer starts of the replay, until one holds `tick`. It is bounded
/// by ticks and not by time, so that the answer does not depend on the machine.
bool findsStateLeftBehind(const Batch& batch, Tick tick) {
  constexpr std::int64_t mostTicks = 2048;
  const ModelFinder& models = batch.models;
  const auto replay = makeSeekable(openInput(batch.job, 0, models));
  const ModelFactory game = models.inNewProcess(models.require(*replay).name);
  if (!canSaveAndLoad(game, replay->header())) return false;
  for (std::int64_t ticks = 128;; ticks *= 2) {
    const Tick last = replay->header().firstTick + (ticks - 1);
    const auto start = scratchCopyOf(*readSegment(*replay, {.last = last}));
    PlaybackOptions options = batch.job.playback;
    options.rollbacks = Rollbacks::Mispredicted;
    const Verdict verdict = differenceByRollbacks(*start, game, options).verdict;
    // A game that differs from one process to the next needs no load to diverge.
    if (verdict == Verdict::Diverged)
      return compareBuilds(rewound(*start), game, {game, game}, batch.job.playback).isOk();
    if (verdict != Verdict::Ok || last >= tick || ticks >= mostTicks) return false;
  }
}

BlameResult blameWithBaseline(const Batch& batch, const BlameRequest& request) {
  const auto blame = [&](const Job& job) { return Blamer(job, 0, batch.models, request).run(); };
  if (!batch.job.otherBuild.empty() || !batch.hasBaseline() ||
      batch.job.playback.rollbacks != Rollbacks::None)
    return blame(batch.job);
  BlameResult result;
  const std::optional<Error> error = errorFrom([&] {
    Job job = batch.job;
    job.otherBuild = batch.baselineModel();
    result = blame(job);
  });
  if (!error) return result;
  // If the baseline was not the trouble, this throws too.
  result = blame(batch.job);
  std::vector<Message>& notes = result.blame.notes;
  notes.insert(notes.begin(), noteOnBaseline(error->message()));
  return result;
}

}  // namespace

BlameResult blameFirstReplay(const Batch& batch, const BlameRequest& request) {
  BlameResult result = blameWithBaseline(batch, request);
  const CheckResult& check = result.check;
  if (check.verdict != Verdict::Diverged || !check.failingTick || check.comparesBuilds ||
      check.divergence == Divergence::Nondeterministic || !batch.job.otherBuild.empty() ||
      result.rollbacks != Rollbacks::None)
    return result;
  // This is only a hint, so trouble with it must not lose the leads.
  errorFrom([&] { result.loadLeavesState = findsStateLeftBehind(batch, *check.failingTick); });
  return result;
}

void BlameTask::run(WorkerContext& worker, std::size_t index, Result& result) const {
  result = Blamer(worker.job, index, worker.models, request).run();
}

void listMembers(Members& members, const BlameResult& result) {
  members.add("verdict", result.check.verdict);
  if (!result.check.isOk()) members.add("cause", result.check.cause);
  if (result.rollbacks != Rollbacks::None)
    members.add("rollbacks", result.rollbacks == Rollbacks::AsPlayed ? "as-played" : "mispredict");
  Versions versions = result.versions;
  Blame blame = result.blame;
  members.include(versions).include(blame);
}

}  // namespace replay
