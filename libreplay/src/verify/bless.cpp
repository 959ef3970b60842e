#include "verify/bless.h"

#include <fmt/format.h>

#include <algorithm>

#include "container/crash_record.h"
#include "core/error_from.h"
#include "core/text.h"
#include "edit/rewrite_guard.h"
#include "os/file.h"
#include "replay/reader.h"
#include "replay/writer.h"
#include "sim/engine.h"
#include "sim/model_fit.h"
#include "verify/synctest.h"
#include "verify/verifier.h"

namespace replay {
namespace {

/// What has to be known about a replay before its first tick is renewed.
struct Survey {
  Tick last;
  Tick lastHashed = never;
  Tick lastSpan{INT64_MIN};
  bool hasHashes = false;
  bool hasRollbacks = false;
  HistorySpans history;
  std::vector<std::string> channels;  ///< The named ones that the game has not renewed.
  Agreement agreement;                ///< Known once the replay has been played.
};

Survey surveyOf(RecordReader& reader) {
  Survey survey{reader.header().firstTick - 1};
  std::set<std::string, std::less<>> channels;
  while (const TickRecord* record = reader.next()) {
    survey.last = record->tick;
    survey.history.add(*record);
    survey.hasRollbacks = survey.hasRollbacks || record->rollbacks;
    for (const Hash& hash : record->hashes) {
      if (!hash.byModel && !channels.contains(hash.channel)) channels.emplace(hash.channel);
      if (hash.channel.empty()) survey.lastHashed = record->tick;
      if (hash.span > 1) survey.lastSpan = record->tick;
    }
  }
  survey.hasHashes = channels.erase("") > 0;
  survey.channels.assign(channels.begin(), channels.end());
  return survey;
}

/// Writes the renewed replay to `output`, and gives a crash, a hang or a broken invariant.
CheckResult renew(RecordReader& reader, Model& model, const RerunOptions& options,
                  std::unique_ptr<Output> output, Changes& changes, Survey& survey,
                  const BlessHooks& hooks) {
  if (changes.hadHashes) requireSameContent(reader, model, options.playback);
  Rerun rerun(reader, model, options);
  // A new version number alone would change every file of a corpus for nothing.
  Header sameVersion = rerun.header();
  sameVersion.model.version = reader.header().model.version;
  changes.header = sameVersion != reader.header();
  Header header = rerun.header();
  if (!recordedEngineOf(header).empty()) noteEngine(header, model);
  Writer writer(std::move(output), header);
  ChangeCounter counter(reader, rerun, changes);
  for (const TickRecord* record = nullptr; (record = rerun.next()) != nullptr;) {
    if (!rerun.crash.isOk()) return rerun.crash;
    counter.add(*record);
    writer.write(*record);
    if (changes.firstDivergentTick == rerun.agreement().firstDivergentTick) continue;
    changes.firstDivergentTick = rerun.agreement().firstDivergentTick;
    if (hooks.onDivergence) hooks.onDivergence({changes});
  }
  counter.finish();
  Ending ending = rerun.ending();
  // This build has played every tick, and the header now names it.
  Crashes().storeIn(ending);
  if (changes.hadHashes && changes.rejectedNow != changes.rejectedBefore)
    keepOriginalShare(ending, changes.rejectedBefore);
  writer.finish(ending);
  survey.agreement = rerun.agreement();
  std::erase_if(survey.channels,
                [&](const std::string& name) { return rerun.renewedChannels().contains(name); });
  if (!rerun.crash.isOk()) return rerun.crash;
  if (rerun.brokenInvariant.isOk() && rerun.variation().recordedVaries() &&
      !rerun.variation().gameVaries()) {
    return {Verdict::Failed,
            "the game's hash no longer changes, so the replay would check nothing; let it cover "
            "the whole state"};
  }
  return rerun.brokenInvariant;
}

/// Finds the field that changed first, as verify() would: a later keyframe shows mostly its
/// effects.
void findCause(Changes& changes, const Agreement& agreement, RecordReader& reader,
               const Build& build, const PlaybackOptions& playback) {
  CheckResult diverged{.verdict = Verdict::Diverged,
                       .cause = agreement.cause,
                       .failingTick = agreement.firstDivergentTick,
                       .fields = changes.fields,
                       .fieldsTick = changes.fieldsTick,
                       .lastAgreeingTick = agreement.lastAgreeingTick,
                       .failure = agreement.failure};
  // The cause only sorts a summary, so it is no reason to refuse.
  if (diverged.failingTick)
    errorFrom([&] { explainBySecondRun(diverged, reader, *build.model.create(), {playback}); });
  const FieldDifferences& known = diverged.suspects.empty() ? diverged.fields : diverged.suspects;
  if (known.listed.empty()) return;
  changes.cause = shapeOfPath(known.listed.front().path);
  changes.causeIsExact = diverged.suspects.empty() && diverged.fieldsTick <= diverged.failingTick;
}

RerunOptions::Hashes hashesFor(BlessedForm form, const Survey& survey) {
  if (form == BlessedForm::Lean) return RerunOptions::Hashes::Lean;
  return form == BlessedForm::Full || !survey.hasHashes ? RerunOptions::Hashes::AsNewRecording
                                                        : RerunOptions::Hashes::AsRecorded;
}

/// The replay's divergence, if its own rollbacks explain that. The game has then not changed.
CheckResult desyncIn(RecordReader& reader, const Build& build, const PlaybackOptions& playback) {
  CheckResult found =
      recordedDifference(reader, *build.inNewProcess.create(), playback, Counted::Contradictions);
  explainByRollbacks(
      found, [&]() -> RecordReader& { return rewound(reader); }, build.inNewProcess, playback);
  if (found.divergence != Divergence::ByRollbacks) return {};
  found.cause += "; new hashes would erase the evidence of this desync, so mend the load";
  return found;
}

CheckResult objectionTo(const Changes& changes, const BlessOptions& options) {
  // With no hashes, nothing says that the commands were ever played.
  if (!changes.hadHashes) return {};
  const auto tick = changes.firstDivergentTick ? changes.firstDivergentTick : changes.firstTick;
  if (!changes.firstNowRejected || options.acceptRejections) return {};
  return {
      Verdict::Diverged,
      fmt::format("it now rejects {} that it accepted, so the replay may no longer test what it "
                  "did; if that is intended, ",
                  counted(changes.nowRejected, "command")) +
          Remedy::AcceptRejections,
      tick};
}

}  // namespace

Blessing bless(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
               const BlessOptions& options, const BlessHooks& hooks) {
  Survey survey = surveyOf(rewound(reader));
  Blessing result{.changes = {.hadHashes = survey.hasHashes}};
  const Ending ending = reader.ending();
  ExpectationWatcher watcher(hooks.expectations, reader);
  if (options.form == BlessedForm::Lean) survey.history = {};
  if (options.addsHistory) survey.history = HistorySpans::everyTick();
  RerunOptions rerun{playback,    hashesFor(options.form, survey),
                     survey.last, survey.history,
                     &watcher,    survey.lastHashed};
  if (rerun.hashes == RerunOptions::Hashes::AsRecorded) rerun.lastSpan = survey.lastSpan;
  os::ScratchFile scratch(reader.name());
  result.refusal = renew(rewound(reader), *build.model.create(), rerun, std::move(scratch.output),
                         result.changes, survey, hooks);
  if (result.refusal.isOk()) result.summary = watcher.finish(reader);
  if (result.summary.problem) throw Error(*result.summary.problem);
  if (options.onlyTestsExpectations) return result;
  if (result.refusal.isOk() && (result.changes.any() || options.alwaysWrite)) {
    Reader renewed(std::move(scratch.input));
    if (result.changes.any())
      result.refusal = nondeterminismIn(renewed, build, playback, options.waitsForClock);
    if (result.refusal.isOk() && result.changes.any() && survey.hasRollbacks)
      result.refusal = desyncIn(reader, build, playback);
    if (result.refusal.isOk()) {
      findCause(result.changes, survey.agreement, rewound(reader), build, playback);
      if (hooks.objection) result.refusal = hooks.objection();
    }
    if (result.refusal.isOk()) result.refusal = objectionTo(result.changes, options);
    if (result.refusal.isOk()) {
      RewriteGuard guard;
      guard.protect(rewound(reader));
      guard.check(rewound(renewed));
      guard.requireNoLoss();
      result.droppedBlocks =
          std::ranges::count(ending.unknownBlocks, false, &UnknownBlock::safeToCopy);
      result.written = hooks.write != nullptr;
      if (result.written) hooks.write(rewound(renewed));
    }
  }
  result.refusal.complete = ending.complete;
  result.refusal.uncheckedChannels = survey.channels;
  return result;
}

}  // namespace replay
