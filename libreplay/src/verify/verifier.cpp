#include "verify/verifier.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "container/history.h"
#include "core/error_from.h"
#include "core/floats.h"
#include "core/text.h"
#include "edit/field_path.h"
#include "edit/filter_reader.h"
#include "replay/reader.h"
#include "sim/comparison.h"
#include "sim/model_fit.h"
#include "sim/states.h"
#include "verify/evidence.h"
#include "verify/suspects.h"

namespace replay {
namespace {

bool hasDifferingChannel(const TickRecord& record, const StepOutput& output) {
  return std::ranges::any_of(record.hashes, [&](const Hash& recorded) {
    const auto now = std::ranges::find(output.hashes, recorded.channel, &ChannelHash::channel);
    return now != output.hashes.end() && !std::ranges::equal(recorded.value, now->value);
  });
}

class Verifier {
 public:
  Verifier(RecordReader& reader, Model& model, const VerifyOptions& options,
           const VerifyHooks& hooks)
      : reader_(reader), model_(model), options_(options), hooks_(hooks) {}

  CheckResult run() try {
    try {
      requireSameContent(reader_, model_, options_.playback);
      simulation_.start(options_.playback);
      pause();
      playToFirstFailure();
      if (result_.verdict == Verdict::Diverged) playAfterDivergence();
    } catch (...) {
      fail(caughtModelFailure(simulation_));
      if (simulation_.record() != nullptr && simulation_.tick() > lastSeen_)
        see(*simulation_.record());
    }
    while (const TickRecord* record = simulation_.skip()) see(*record);
    finish();
    return std::move(result_);
  } catch (const Error& error) {
    return {.verdict = Verdict::Corrupt, .cause = error.what(), .ticks = result_.ticks};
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
    result_.failingTick = failure.failingTick;
    takeAgreement();
  }
  void takeAgreement() {
    result_.hashesChecked = comparison_.agreement().hashesChecked;
    result_.lastAgreeingTick = comparison_.agreement().lastAgreeingTick;
    result_.channels = comparison_.agreement().channels;
  }

  void playToFirstFailure() {
    const Agreement& agreement = comparison_.agreement();
    const StepOutput& output = simulation_.output();
    for (const TickRecord* record = nullptr; result_.isOk() && (record = step()) != nullptr;) {
      comparison_.check(*record, simulation_);
      if (!output.brokenInvariant.empty() && !hooks_.ignoresInvariants &&
          agreement.firstDivergentTick.value_or(never) >= record->tick) {
        fail({Verdict::Failed, output.brokenInvariant, record->tick});
      } else if (comparison_.hasDiverged()) {
        fail({Verdict::Diverged, agreement.cause, agreement.firstDivergentTick});
      } else if (record->keyframe != nullptr) {
        checkKeyframe(*record->keyframe, record->tick);
      }
      if (record->tick >= hooks_.comparesHistoryFrom && result_.isOk()) compareWithHistory(*record);
      if (!record->markers.empty() || !output.markers.empty() || !record->rejections.empty()) {
        evidence_.compareOutput(*record, output);
      }
      pause();
    }
  }

  /// Each comparison costs a save of the game, so only the first few keyframes and the last are
  /// compared. If the reader cannot tell which is the last, all are.
  bool isDue(const Keyframe& keyframe, Tick tick) {
    constexpr std::size_t alwaysComparedBytes = 32 << 10;
    keyframeBytes_ += keyframe.viewOrSave().size();
    if (keyframeBytes_ <= alwaysComparedBytes || options_.everyKeyframe) return true;
    if (!lastKeyframe_) lastKeyframe_ = reader_.keyframeAtOrBefore(never - 1).value_or(tick);
    return tick >= lastKeyframe_;
  }

  void checkKeyframe(const Keyframe& keyframe, Tick tick) {
    if (!isDue(keyframe, tick)) {
      ++result_.keyframesSkipped;
      return;
    }
    auto fields = compareWithKeyframe(keyframe, reader_.header().model.stateSchema, model_);
    ++(fields ? result_.keyframesChecked : incomparableKeyframes_);
    if (!fields || fields->empty() || areAllNewMembers(*fields, keyframe)) return;
    const std::string& path = fields->listed.front().path;
    const bool isRawSize = path == "size" && reader_.header().model.stateSchema == Schema();
    std::string cause =
        fmt::format("{} is not as the keyframe has it", isRawSize ? "the state's size" : path);
    if (comparison_.agreement().lastAgreeingTick == tick) {
      cause += isRawSize
                   ? ", though the hashes agree: its layout has changed, or the hash misses a part"
                   : ", though the hashes agree: the hash misses it; add it to the hash, or leave "
                     "it out of the view";
    }
    fail({Verdict::Diverged, cause, tick});
    result_.divergence = Divergence::KeyframeOnly;
    setFields(std::move(*fields), tick);
  }

  /// JSON has no schema to say that the game has gained a field, so the keyframe is asked.
  bool areAllNewMembers(const FieldDifferences& fields, const Keyframe& keyframe) {
    const Schema& schema = reader_.header().model.stateSchema;
    if (schema != Schema::json()) return false;
    constexpr std::size_t mostNewMembers = 20;
    for (const FieldDifference& field : fields.listed) {
      if (field.a != "null" || field.path.ends_with(']')) return false;
      if (newMembers_.contains(shapeOfPath(field.path))) continue;
      if (newMembers_.size() == mostNewMembers ||
          fieldAt({schema, keyframe.viewOrSave()}, field.path))
        return false;
      newMembers_.insert(shapeOfPath(field.path));
    }
    return true;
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
    if (hash == nullptr || divergesAgain_) return;
    if (!isPrefixOf(*hash, simulation_.hash()) ||
        hasDifferingChannel(record, simulation_.output())) {
      agreeingBytes_ = 0;
      if (result_.agreesAgainTick) divergesAgain_ = record.tick;
      return;
    }
    if (agreeingBytes_ == 0) agreeingSince_ = record.tick;
    agreeingBytes_ += hash->value.size();
    // A single short hash often agrees by chance.
    if (agreeingBytes_ >= sizeof(std::uint32_t)) result_.agreesAgainTick = agreeingSince_;
  }

  void explainFromHistory() {
    // A model in another process has gone past the tick. The second run stops at it.
    if (simulation_.isAhead() || simulation_.tick() != result_.failingTick) return;
    std::optional<Bytes> recorded;
    if (const auto error = errorFrom([&] { recorded = history_.view(); }))
      note("Not used: {}.", error->what());
    if (recorded) explainAt(*simulation_.record(), *recorded);
  }

  void compareWithHistory(const TickRecord& record) {
    if (result_.fieldsTick || differsDespiteHash_) return;
    std::optional<Bytes> recorded;
    errorFrom([&] { recorded = history_.view(); });
    const std::optional<Buffer> view = recorded ? viewOf(model_) : std::nullopt;
    if (!view || asText(*view) == asText(*recorded)) return;
    FieldDifferences fields = explainDifference({reader_.header().model.stateSchema, *recorded},
                                                {model_.info().stateSchema, *view});
    if (fields.empty()) return;
    // A difference that the hash does not see, such as a new field, is not the one to explain.
    differsDespiteHash_ = defaultHashOf(record) != nullptr;
    if (!differsDespiteHash_) setFields(std::move(fields), record.tick);
  }

  void explainAt(const TickRecord& record, Bytes recorded) {
    const std::optional<Buffer> view = viewOf(model_);
    if (!view) return;
    setFields(explainDifference({reader_.header().model.stateSchema, recorded},
                                {model_.info().stateSchema, *view}),
              record.tick);
    const Hash* hash = defaultHashOf(record);
    if (!result_.fields.empty() || hash == nullptr || isPrefixOf(*hash, simulation_.hash())) return;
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
    result_.notes.push_back(fmt::format(text, std::forward<Values>(values)...));
  }

  void finish() {
    if (result_.isOk()) takeAgreement();
    if (divergesAgain_) note("The hashes differ again at tick {}.", divergesAgain_->value);
    if (result_.isOk() && comparison_.newRejection) {
      note("At tick {}, {}. No hash follows, so the replay may just lack its outcomes.",
           comparison_.newRejection->first.value, comparison_.newRejection->second);
    }
    if (result_.isOk() && !newMembers_.empty()) {
      note("Not checked: {}, which the keyframes do not have.", fmt::join(newMembers_, ", "));
    }
    if (incomparableKeyframes_ > 0) {
      note("Not checked: {}, since the game no longer shows its state in that form.",
           counted(incomparableKeyframes_, "keyframe"));
    }
    const TickRate was = reader_.header().model.tickRate;
    const TickRate now = result_.isOk() && was.ticks != 0 ? model_.info().tickRate : was;
    if (std::uint64_t{was.ticks} * now.seconds != std::uint64_t{now.ticks} * was.seconds) {
      note("The tick rate was {}/{} and is now {}/{}, which is no failure.", was.ticks, was.seconds,
           now.ticks, now.seconds);
    }
    evidence_.finish();
    std::erase_if(result_.uncheckedChannels, [&](const std::string& name) {
      return comparison_.checkedChannels.contains(name);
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
  bool differsDespiteHash_ = false;
  std::optional<Tick> lastSeen_;

  std::size_t keyframeBytes_ = 0;
  std::int64_t incomparableKeyframes_ = 0;
  std::optional<Tick> lastKeyframe_;
  std::set<std::string> newMembers_;

  Tick agreeingSince_;
  std::size_t agreeingBytes_ = 0;
  std::optional<Tick> divergesAgain_;
};

}  // namespace

CheckResult verifyOnce(RecordReader& reader, Model& model, const VerifyOptions& options,
                       const VerifyHooks& hooks) {
  return Verifier(reader, model, options, hooks).run();
}

void explainBySecondRun(CheckResult& diverged, RecordReader& reader, Model& model,
                        const VerifyOptions& options) {
  const Tick beforeFirst = reader.header().firstTick - 1;
  const Tick agreed = diverged.lastAgreeingTick.value_or(beforeFirst);
  const bool wantsSuspects = diverged.fieldsTick != diverged.failingTick;
  SuspectFinder finder;
  Tick watchFrom = agreed - SuspectFinder::mostTicksWatched;
  VerifyHooks hooks{.pauseAt = wantsSuspects ? watchFrom : never};
  if (agreed + 1 < diverged.failingTick) {
    hooks.comparesHistoryFrom = agreed;
    hooks.pauseAt = std::min(hooks.pauseAt, agreed);
  }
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
        wantsSuspects && !soFar.fieldsTick && !simulation.isAhead() ? viewOf(model) : std::nullopt;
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
  // The cause holds the game's hash, so equal causes mean that the two runs had equal states.
  if (headlineOf(again) != headlineOf(diverged) ||
      (again.fieldsTick && again.fieldsTick == diverged.fieldsTick &&
       again.fields.listed != diverged.fields.listed)) {
    diverged.divergence = Divergence::Nondeterministic;
    diverged.cause = fmt::format(
        "the game is nondeterministic: it differs from itself. In one run {}; a second run {}",
        diverged.cause, again.verdict == Verdict::Diverged ? headlineOf(again) : "did not diverge");
  }
  if (again.failingTick != diverged.failingTick) return;
  if (again.fieldsTick && (wantsSuspects || again.fieldsTick < diverged.fieldsTick)) {
    diverged.fields = std::move(again.fields);
    diverged.fieldsTick = again.fieldsTick;
  }
  diverged.suspects = finder.suspectsFor(diverged);
}

CheckResult verify(RecordReader& reader, Model& model, const VerifyOptions& options) {
  CheckResult result = verifyOnce(reader, model, options);
  if (result.verdict == Verdict::Diverged && reader.canSeek()) {
    explainBySecondRun(result, rewound(reader), model, options);
  }
  return result;
}

CheckResult verify(const std::string& path, Model& model, const VerifyOptions& options) {
  std::optional<Reader> reader;
  const std::optional<Error> error = errorFrom([&] { reader.emplace(path); });
  if (reader) return verify(*reader, model, options);
  return {Verdict::Corrupt, error ? error->what() : ""};
}

}  // namespace replay
