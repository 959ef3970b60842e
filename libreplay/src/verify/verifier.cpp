#include "verify/verifier.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/history.h"
#include "core/error_from.h"
#include "core/floats.h"
#include "core/text.h"
#include "edit/filter_reader.h"
#include "replay/reader.h"
#include "sim/comparison.h"
#include "sim/model_fit.h"
#include "sim/model_wrapper.h"
#include "sim/states.h"
#include "verify/evidence.h"
#include "verify/hash_variation.h"
#include "verify/rollback_checks.h"
#include "verify/suspects.h"

namespace replay {
namespace {

/// Whether the tick that was played last has hashes, and they agree. Then only a marker or a
/// rejection has differed.
bool hashesAgreeIn(Simulation& simulation) {
  if (simulation.record() == nullptr) return false;
  HashChecker checker;
  const HashChecker::Finding& found = checker.check(*simulation.record(), simulation);
  return found.agrees && !found.failure;
}

/// A hash function fills both halves, and differently. A constant that someone typed seldom does.
bool looksLikeStub(std::uint64_t hash) {
  const auto low = static_cast<std::uint32_t>(hash);
  const auto high = static_cast<std::uint32_t>(hash >> 32);
  return low == 0 || high == 0 || low == high;
}

class Verifier {
 public:
  Verifier(RecordReader& reader, Model& model, const VerifyOptions& options,
           const VerifyHooks& hooks)
      : reader_(reader), model_(model), options_(options), hooks_(hooks) {
    simulation_.pausesAtHistory = true;
  }

  CheckResult run() try {
    try {
      requireSameContent(reader_, model_, options_.playback);
      simulation_.start(options_.playback);
      pause();
      playToFirstFailure();
      if (result_.verdict == Verdict::Diverged) playAfterDivergence();
      if (result_.isOk() && !hooks_.ignoresRecording) checkTickRate();
      if (result_.isOk()) evidence_.flawOfHashes = flawOfHashes();
    } catch (...) {
      fail(caughtModelFailure(simulation_));
      if (simulation_.record() != nullptr && simulation_.tick() > lastSeen_)
        see(*simulation_.record());
    }
    while (const TickRecord* record = simulation_.skip()) see(*record);
    finish();
    return std::move(result_);
  } catch (const Error& error) {
    return {.verdict = Verdict::Corrupt, .cause = error.message(), .ticks = result_.ticks};
  }

 private:
  void see(const TickRecord& record) {
    lastSeen_ = record.tick;
    evidence_.add(record, simulation_.sources());
    if (result_.isOk()) history_.add(record);
  }
  void pause() {
    if (simulation_.tick() >= hooks_.pauseAt && hooks_.onPause && result_.isOk())
      hooks_.onPause(simulation_);
  }
  const TickRecord* step() {
    const TickRecord* record = simulation_.step(hooks_.pauseAt);
    if (record != nullptr) see(*record);
    return record;
  }

  /// Only the first failure counts.
  void fail(const CheckResult& failure) {
    if (!result_.isOk()) return;
    result_.verdict = failure.verdict;
    result_.cause = failure.cause;
    result_.failure = failure.failure;
    result_.failingTick = failure.failingTick;
    result_.discardedTick = failure.discardedTick;
    takeAgreement();
  }
  void takeAgreement() {
    result_.rollbacks = simulation_.rollbacks();
    result_.hashesChecked = comparison_.agreement().hashesChecked;
    result_.lastAgreeingTick = comparison_.agreement().lastAgreeingTick;
    result_.channels = comparison_.agreement().channels;
  }

  void playToFirstFailure() {
    const Agreement& agreement = comparison_.agreement();
    const StepOutput& output = simulation_.output();
    for (const TickRecord* record = nullptr; result_.isOk() && (record = step()) != nullptr;) {
      hooks_.ignoresRecording ? void(simulation_.hash()) : comparison_.check(*record, simulation_);
      if (!output.brokenInvariant.empty() && !hooks_.ignoresInvariants && !result_.fieldsTick &&
          agreement.firstDivergentTick.value_or(never) >= record->tick) {
        fail(brokenInvariantIn(simulation_));
      } else if (comparison_.hasDiverged()) {
        fail(resultOf(Verdict::Diverged, agreement.failure, agreement.firstDivergentTick));
      } else if (hooks_.ignoresRecording) {
        pause();
        continue;
      } else if (record->keyframe != nullptr || record->history || result_.fieldsTick) {
        compareStates(*record);
      }
      if (!variation_.recordedVaries()) watchForVariation(*record);
      pause();
    }
    if (result_.fieldsTick) failByState("history");
  }

  /// History may differ at a tick with no hash. The next hash then tells whether it sees that too.
  void compareStates(const TickRecord& record) {
    const Schema& schema = reader_.header().model.stateSchema;
    if (result_.fieldsTick) {
      if (record.keyframe != nullptr || defaultHashOf(record) != nullptr) failByState("history");
      return;
    }
    const std::optional<Bytes> view = record.keyframe == nullptr ? recordedView() : std::nullopt;
    std::optional<FieldDifferences> fields;
    if (record.keyframe != nullptr)
      fields = compareWithKeyframe(*record.keyframe, schema, model_, spare_);
    if (view) fields = compareWithHistory(*view);
    if (!fields) return;
    if (record.keyframe != nullptr) evidence_.keyframeCompared(record.tick);
    if (record.history) evidence_.historyCompared(record.tick);
    if (fields->empty()) return;
    setFields(std::move(*fields), record.tick);
    if (record.keyframe != nullptr) return failByState("keyframe");
    if (defaultHashOf(record) != nullptr) failByState("history");
  }

  std::optional<FieldDifferences> compareWithHistory(Bytes view) {
    const Schema& schema = reader_.header().model.stateSchema;
    const std::optional<Bytes> hashed = simulation_.describedState();
    return hashed ? compareWithState(view, schema, model_, *hashed)
                  : compareWithView(view, schema, model_, spare_);
  }

  /// The view that the history gives for the current tick. Damage in it outranks any other verdict.
  std::optional<Bytes> recordedView() try { return history_.view(); } catch (const Error& error) {
    result_.verdict = Verdict::Corrupt;
    result_.cause = error.in(reader_.name()).message();
    return std::nullopt;
  }

  void failByState(std::string_view holder) {
    if (!result_.isOk()) return;
    const std::string& path = result_.fields.listed.front().path;
    const bool isRawSize = path == "size" && reader_.header().model.stateSchema == Schema();
    std::string cause =
        fmt::format("{} is not as the {} has it", isRawSize ? "the state's size" : path, holder);
    if (comparison_.agreement().lastAgreeingTick == result_.fieldsTick) {
      cause += ", though the hashes agree: ";
      cause +=
          isRawSize ? "its layout has changed, or the hash misses a part"
          : reader_.header().model.stateSchema == Schema::packed() && simulation_.describedState()
              ? "a name or a type has changed, and those are not hashed"
              : "the hash misses it; add it to the hash, or leave it out of the view";
    }
    fail({.verdict = Verdict::Diverged,
          .cause = cause,
          .failingTick = result_.fieldsTick,
          .failure = {Failure::Kind::State, {path}}});
    result_.divergence = Divergence::KeyframeOnly;
  }

  void checkTickRate() {
    const TickRate was = reader_.header().model.tickRate;
    const TickRate now = model_.info().tickRate;
    if (was.ticks == 0 || now.ticks == 0 || isSameRate(was, now)) return;
    const auto text = [](TickRate rate) { return fmt::format("{}/{}", rate.ticks, rate.seconds); };
    fail(resultOf(Verdict::Diverged, {Failure::Kind::TickRate, {text(was), text(now)}}));
  }

  void watchForVariation(const TickRecord& record) {
    variation_.addRecorded(record);
    if (defaultHashOf(record) != nullptr) variation_.addGame(simulation_.gameHash());
    if (record.tick > reader_.header().firstTick &&
        record.commands.size() > record.rejections.size()) {
      hasAcceptedCommand_ = true;
    }
    if (record.keyframe == nullptr) return;
    if (!firstView_) firstView_ = toBuffer(record.keyframe->viewOrSave());
    keyframesVary_ = keyframesVary_ || asText(*firstView_) != asText(record.keyframe->viewOrSave());
  }

  std::optional<std::string> flawOfHashes() {
    if (const auto tick = comparison_.firstHashOutOfReach) {
      return fmt::format(
          "the hash of tick {} does not cover the ticks since the one before; `replay bless` "
          "renews it",
          tick->value);
    }
    if (variation_.storedTooLittle()) {
      return "its hashes are all alike, since they hold only bits of the game's hash that never "
             "change; run `replay bless` on the build that recorded it";
    }
    if (comparison_.agreement().hashesChecked == 0 || variation_.recordedVaries() ||
        variation_.gameVaries() || !missesChange()) {
      return std::nullopt;
    }
    return "the game's hash never changes, so it checks nothing; let it cover the whole state, and "
           "run `replay bless`";
  }

  /// Whether a hash that was the same at every tick has missed something. A game may stand still.
  bool missesChange() {
    if (keyframesVary_) return true;
    if (comparison_.agreement().hashesChecked == 1 &&
        reader_.header().firstTick == simulation_.tick())
      return false;
    const std::optional<Buffer> atEnd = viewOf(model_);
    const bool canRestart =
        !errorFrom([&] { startModel(model_, reader_.header(), options_.playback.config); });
    if (!atEnd || !canRestart)
      return hasAcceptedCommand_ || looksLikeStub(variation_.first().value);
    if (model_.hash() != variation_.first().value) return false;
    const auto fields = compareWithView(*atEnd, model_.info().stateSchema, model_, spare_);
    return !fields || !fields->empty();
  }

  void setFields(FieldDifferences fields, Tick tick) {
    result_.fields = std::move(fields);
    result_.fieldsTick = tick;
  }

  bool announceDivergence() {
    return !hooks_.onDivergence || hooks_.onDivergence(result_, simulation_);
  }

  void playAfterDivergence() {
    if (!result_.fieldsTick) explainFromHistory();
    if (!announceDivergence() || result_.divergence == Divergence::KeyframeOnly) return;
    bool wantsFields = !result_.fieldsTick;
    haveHashesDiffered_ = !hashesAgreeIn(simulation_);
    for (const TickRecord* record = simulation_.record(); record != nullptr; record = step()) {
      if (record->tick > result_.failingTick) watchForHealing(*record);
      if (record->keyframe != nullptr && std::exchange(wantsFields, false)) {
        explainAt(*record, record->keyframe->viewOrSave());
        announceDivergence();
      }
      if (!wantsFields && divergesAgain_) break;
    }
  }

  void watchForHealing(const TickRecord& record) {
    const Hash* hash = defaultHashOf(record);
    if (divergesAgain_) return;
    const HashChecker::Finding& found = laterHashes_.check(record, simulation_);
    if (hash == nullptr || found.isOutOfReach) return;
    if (found.failure) {
      haveHashesDiffered_ = true;
      agreeingBytes_ = 0;
      if (result_.agreesAgainTick) divergesAgain_ = record.tick;
      return;
    }
    if (!haveHashesDiffered_) return;
    if (agreeingBytes_ == 0) agreeingSince_ = record.tick;
    agreeingBytes_ += hash->value.size();
    // A single short hash often agrees by chance.
    if (agreeingBytes_ >= sizeof(std::uint32_t)) result_.agreesAgainTick = agreeingSince_;
  }

  void explainFromHistory() {
    // A model in another process has gone past the tick. The second run stops at it.
    if (simulation_.tick() != result_.failingTick) return;
    if (simulation_.isAhead() && !simulation_.describedState()) return;
    std::optional<Bytes> recorded;
    if (const auto error = errorFrom([&] { recorded = history_.view(); }))
      note("Not used: {}.", error->what());
    if (recorded) explainAt(*simulation_.record(), *recorded);
  }

  void explainAt(const TickRecord& record, Bytes recorded) {
    const std::optional<Bytes> view =
        simulation_.isAhead() ? simulation_.describedState() : viewOf(model_, spare_);
    if (!view) return;
    setFields(explainDifference({reader_.header().model.stateSchema, recorded},
                                {model_.info().stateSchema, *view}),
              record.tick);
    const Hash* hash = defaultHashOf(record);
    if (!result_.fields.empty() || hash == nullptr || hash->span > 1 ||
        isHashOf(*hash, simulation_.gameHash()))
      return;
    if (model_.info().stateSchema == Schema::json() && asText(*view) != asText(recorded)) {
      note(
          "At tick {} the states differ only in their spacing or in the order of their keys. If "
          "that "
          "does not matter to the game, hash a canonical form.",
          record.tick.value);
    } else {
      note(
          "At tick {} the hashes differ but the states look equal: the hash has changed, or covers "
          "something that the view does not show.",
          record.tick.value);
    }
  }

  template <typename... Values>
  void note(fmt::format_string<Values...> text, Values&&... values) {
    result_.notes.emplace_back(fmt::format(text, std::forward<Values>(values)...));
  }

  void checkRollbacksWereKept() {
    if (const std::optional<Tick> tick = simulation_.firstWithMissingPlays()) {
      evidence_.flawOfRollbacks = fmt::format(
          "the plays before tick {} were past the limit of 64 MiB, and it lacks some; record with "
          "a smaller rollback window",
          tick->value);
      if (!result_.isOk()) note("It may differ only since {}.", *evidence_.flawOfRollbacks);
    } else if (result_.ticksWithRollbacks == 0) {
      evidence_.flawOfRollbacks =
          "it holds no rollbacks to repeat; to keep them, set the recorder's option "
          "keep_discarded_plays (keepsDiscardedPlays in C++), or report the desync to the recorder";
      if (result_.verdict == Verdict::Diverged) note("Also, {}.", *evidence_.flawOfRollbacks);
    }
  }

  void finish() {
    if (result_.isOk()) takeAgreement();
    if (options_.playback.rollbacks == Rollbacks::AsPlayed) checkRollbacksWereKept();
    if (divergesAgain_) note("The hashes differ again at tick {}.", divergesAgain_->value);
    evidence_.finish();
    std::erase_if(result_.uncheckedChannels, [&](const std::string& name) {
      return comparison_.hashes().sharedChannels().contains(name);
    });
  }

  RecordReader& reader_;
  Model& model_;
  const VerifyOptions& options_;
  const VerifyHooks& hooks_;
  CheckResult result_;
  Simulation simulation_{reader_, model_, hooks_.watcher};
  Comparison comparison_;
  Evidence evidence_{reader_, result_};
  ViewTracker history_;
  Buffer spare_;
  std::optional<Tick> lastSeen_;

  HashVariation variation_;
  bool hasAcceptedCommand_ = false;
  std::optional<Buffer> firstView_;
  bool keyframesVary_ = false;

  HashChecker laterHashes_;  // Of the ticks after a divergence.
  bool haveHashesDiffered_ = false;
  Tick agreeingSince_;
  std::size_t agreeingBytes_ = 0;
  std::optional<Tick> divergesAgain_;
};

}  // namespace

CheckResult verifyOnce(RecordReader& reader, Model& model, const VerifyOptions& options,
                       const VerifyHooks& hooks) {
  return Verifier(reader, model, options, hooks).run();
}

CheckResult recordedDifference(RecordReader& reader, Model& model, const PlaybackOptions& options,
                               Counted counted) {
  const auto stop = [](const CheckResult& /*soFar*/, Simulation& /*simulation*/) { return false; };
  CheckResult found =
      verifyOnce(rewound(reader), model, {options},
                 {.ignoresInvariants = counted == Counted::Contradictions, .onDivergence = stop});
  requirePlayable(found);
  if (counted == Counted::AllFailures) return isFailure(found.verdict) ? found : CheckResult();
  if (found.verdict == Verdict::Diverged) return found;
  if (!isCrashOrHang(found.verdict)) return {};
  reader.seek(found.failingTick.value_or(reader.header().firstTick));
  while (const TickRecord* record = reader.next()) {
    if (defaultHashOf(*record) != nullptr) return found;
  }
  return {};
}

void checkSaves(CheckResult& result, RecordReader& reader, Model& model,
                const PlaybackOptions& options) {
  const Header& header = reader.header();
  const std::optional<Error> error = errorFrom([&] {
    startModel(model, header, options.config);
    Buffer spare;
    while (const TickRecord* record = reader.next()) {
      const Keyframe* keyframe = record->keyframe;
      if (keyframe == nullptr || !keyframe->canResume) continue;
      result.failingTick = record->tick;
      if (!model.loadsExactly() || !model.load(keyframe->save)) return;
      result.fields = compareWithKeyframe(*keyframe, header.model.stateSchema, model, spare)
                          .value_or(FieldDifferences());
      if (!result.fields.empty()) {
        result.fieldsTick = record->tick;
        throw Error(ErrorCode::Diverged, result.fields.listed.front().path + " differs");
      }
      const Hash* hash = defaultHashOf(*record);
      if (hash != nullptr && hash->span == 0 && !isHashOf(*hash, {model.hash()}))
        throw Error(ErrorCode::Diverged, "the hash differs");
    }
  });
  if (!error) return result.failingTick.reset();
  const CheckResult crash = resultOf(*error);
  const bool isCrash = isCrashOrHang(crash.verdict);
  result.verdict = isCrash ? crash.verdict : Verdict::Diverged;
  result.divergence = Divergence::KeyframeOnly;
  result.failure =
      isCrash ? crash.failure : Failure{Failure::Kind::Save, {error->problem().cause.text}};
  result.cause = "loading the keyframe's save does not give its state: " + error->message() +
                 "; see `replay synctest`";
}

void explainBySecondRun(CheckResult& diverged, RecordReader& reader, Model& model,
                        const VerifyOptions& options) {
  if (!diverged.failingTick) return;
  const Tick beforeFirst = reader.header().firstTick - 1;
  const Tick agreed = diverged.lastAgreeingTick.value_or(beforeFirst);
  const bool wantsSuspects = diverged.fieldsTick != diverged.failingTick;
  SuspectFinder finder;
  Tick watchFrom = agreed - SuspectFinder::mostTicksWatched;
  VerifyHooks hooks{.pauseAt = wantsSuspects ? watchFrom : never};
  hooks.onPause = [&](Simulation& simulation) {
    if (!wantsSuspects || simulation.tick() < watchFrom || simulation.tick() > agreed) return;
    std::optional<Buffer> view = viewOf(model);
    // A large view is slow to compare, so fewer ticks are watched.
    watchFrom = view ? agreed - SuspectFinder::ticksToWatch(view->size()) : never;
    if (view && simulation.tick() >= watchFrom)
      finder.watch(model.info().stateSchema, std::move(*view));
  };
  hooks.onDivergence = [&](const CheckResult& soFar, Simulation& simulation) {
    const auto view =
        wantsSuspects && !soFar.fieldsTick && !simulation.isAhead() && !hashesAgreeIn(simulation)
            ? viewOf(model)
            : std::nullopt;
    if (view)
      finder.watchDivergence(model.info().stateSchema, *view,
                             agreed == beforeFirst && !reader.header().startState);
    return false;
  };
  CheckResult again = verifyOnce(reader, model, options, hooks);
  if (again.verdict != Verdict::Diverged && !foundNoFault(again.verdict)) {
    diverged.notes.push_back("A second run, to rule out nondeterminism, ended " +
                             headlineOf(again));
    return;
  }
  // The failure holds the game's hash, so equal failures mean that the two runs had equal states.
  if (again.failingTick != diverged.failingTick || again.failure != diverged.failure ||
      (again.fieldsTick && again.fieldsTick == diverged.fieldsTick &&
       again.fields.listed != diverged.fields.listed)) {
    diverged.divergence = Divergence::Nondeterministic;
    diverged.cause = "the game is nondeterministic: it differs from itself. In one run " +
                     diverged.cause + "; a second run " +
                     (again.verdict == Verdict::Diverged ? headlineOf(again) : "did not diverge");
  }
  if (again.failingTick != diverged.failingTick) return;
  if (again.fieldsTick && (wantsSuspects || again.fieldsTick < diverged.fieldsTick)) {
    diverged.fields = std::move(again.fields);
    diverged.fieldsTick = again.fieldsTick;
  }
  diverged.suspects = finder.suspectsFor(diverged);
}

CheckResult verify(RecordReader& reader, Model& model, const VerifyOptions& options) {
  if (!reader.canSeek() &&
      (options.everyKeyframe || options.playback.rollbacks == Rollbacks::Mispredicted)) {
    std::unique_ptr<RecordReader> copy;
    const std::optional<Error> error = errorFrom([&] { copy = scratchCopyOf(reader); });
    return error ? CheckResult{Verdict::Corrupt, error->message()} : verify(*copy, model, options);
  }
  VerifyOptions used = options;
  bool hasPlayed = false;
  CheckResult result = withBearableGuesses(used.playback, [&] {
    return verifyOnce(std::exchange(hasPlayed, true) ? rewound(reader) : reader, model, used);
  });
  if (result.verdict == Verdict::Diverged && reader.canSeek()) {
    explainBySecondRun(result, rewound(reader), model, used);
  } else if (options.everyKeyframe && foundNoFault(result.verdict)) {
    checkSaves(result, rewound(reader), model, options.playback);
  }
  if (!reader.canSeek()) return result;
  const ModelFactory same{"", [&] { return std::make_unique<ModelWrapper>(model); }};
  explainByRollbacks(
      result, [&]() -> RecordReader& { return rewound(reader); }, same, used.playback);
  return result;
}

CheckResult verify(const std::string& path, Model& model, const VerifyOptions& options) {
  std::optional<Reader> reader;
  const std::optional<Error> error = errorFrom([&] { reader.emplace(path); });
  if (reader) return verify(*reader, model, options);
  return error ? CheckResult{verdictOfUnreadable(*error), error->message()}
               : CheckResult{Verdict::Corrupt};
}

}  // namespace replay
