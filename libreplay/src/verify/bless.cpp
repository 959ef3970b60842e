#include "verify/bless.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/commands.h"
#include "core/error_from.h"
#include "core/floats.h"
#include "core/remedies.h"
#include "core/text.h"
#include "os/file.h"
#include "replay/reader.h"
#include "replay/writer.h"
#include "sim/model_fit.h"
#include "sim/states.h"
#include "verify/rerun.h"
#include "verify/synctest.h"

namespace replay {
namespace {

/// What has to be known about a replay before its first tick is renewed.
struct Survey {
  Tick last;
  bool hasHashes = false;
  bool hasHistory = false;
  std::vector<std::string> channels;  ///< The named ones.
};

Survey surveyOf(RecordReader& reader) {
  Survey survey{reader.header().firstTick - 1};
  std::set<std::string, std::less<>> channels;
  while (const TickRecord* record = reader.next()) {
    survey.last = record->tick;
    survey.hasHistory = survey.hasHistory || record->history;
    for (const Hash& hash : record->hashes) {
      if (!channels.contains(hash.channel)) channels.emplace(hash.channel);
    }
  }
  survey.hasHashes = channels.erase("") > 0;
  survey.channels.assign(channels.begin(), channels.end());
  return survey;
}

/// Adds up how the ticks of a Rerun differ from their originals.
class ChangeCounter {
 public:
  ChangeCounter(const RecordReader& original, const Rerun& rerun, Changes& changes)
      : original_(original), rerun_(rerun), changes_(changes) {}

  void add(const TickRecord& now) {
    const TickRecord& was = rerun_.recorded();
    tick_ = now.tick;
    ++changes_.ticks;
    const Hash* oldHash = defaultHashOf(was);
    const Hash* newHash = defaultHashOf(now);
    if (newHash != nullptr && (oldHash == nullptr || !hashesAgree(*oldHash, *newHash))) {
      count(changes_.hashes);
    }
    const auto isRecorded = [&](const Hash& hash) {
      return hash.channel.empty() || std::ranges::any_of(was.hashes, [&](const Hash& old) {
               return old.channel == hash.channel && hashesAgree(old, hash);
             });
    };
    if (!std::ranges::all_of(now.hashes, isRecorded)) count(changes_.channelHashes);
    addHistory(was, now);
    if (modelMarkersOf(was) != modelMarkersOf(now)) count(changes_.markers);
    if (was.keyframe != nullptr || now.keyframe != nullptr) addKeyframe(was.keyframe, now.keyframe);
    if (!std::ranges::equal(was.rejections, now.rejections)) addRejections(was, now);
  }

 private:
  void count(std::int64_t& counter) {
    ++counter;
    if (!changes_.firstTick) changes_.firstTick = tick_;
  }

  void addHistory(const TickRecord& was, const TickRecord& now) {
    if (!now.history && !rerun_.givesHistory()) return;
    if (!now.history) {
      throw Error(ErrorCode::Unsupported,
                  "the game has neither a view nor a save, so it can have no history; give it one")
          .at(original_.name());
    }
    oldViews_.add(was);
    newViews_.add(now);
    if (was.history && asText(*was.history) == asText(*now.history)) return;
    // Another recorder may have written the same view with another patch.
    std::optional<Bytes> oldView;
    errorFrom([&] { oldView = oldViews_.view(); });
    const bool isSameView = oldView && changes_.history == 0 &&
                            std::ranges::equal(*oldView, newViews_.view().value_or(Bytes()));
    if (!isSameView) count(changes_.history);
  }

  void addKeyframe(const Keyframe* was, const Keyframe* now) {
    if (now == nullptr) {
      throw Error(ErrorCode::Unsupported,
                  "the model cannot save, so the replay would lose its keyframes; give it a save")
          .at(original_.name());
    }
    if (was != nullptr && *was == *now) return;
    count(changes_.keyframes);
    if (changes_.fieldsTick || was == nullptr) return;
    const Schema& schema = rerun_.header().model.stateSchema;
    changes_.fields = explainDifference({original_.header().model.stateSchema, was->viewOrSave()},
                                        {schema, now->viewOrSave()});
    changes_.fieldsTick = tick_;
  }

  void addRejections(const TickRecord& was, const TickRecord& now) {
    for (std::size_t position = 0; position < now.commands.size(); ++position) {
      const std::string* oldReason = rejectionOf(was, position);
      const std::string* newReason = rejectionOf(now, position);
      if (oldReason != nullptr && newReason == nullptr) count(changes_.nowAccepted);
      if (oldReason != nullptr && newReason != nullptr && *oldReason != *newReason) {
        count(changes_.reworded);
      }
      if (oldReason != nullptr || newReason == nullptr) continue;
      count(changes_.nowRejected);
      if (changes_.firstNowRejected) continue;
      changes_.firstNowRejected =
          showCommand(now, position, rerun_.sources(), rerun_.header().model.commandSchema);
    }
  }

  const RecordReader& original_;
  const Rerun& rerun_;
  Changes& changes_;
  Tick tick_;
  ViewTracker oldViews_;
  ViewTracker newViews_;
};

/// Writes the renewed replay to `output`, and gives a crash, a hang or a broken invariant.
CheckResult renew(RecordReader& reader, Model& model, const RerunOptions& options,
                  std::unique_ptr<Output> output, Changes& changes,
                  std::vector<std::string>& keptChannels, const BlessHooks& hooks) {
  if (changes.hadHashes) requireSameContent(reader, model, options.playback);
  Rerun rerun(reader, model, options);
  // A new version number alone would change every file of a corpus for nothing.
  Header sameVersion = rerun.header();
  sameVersion.model.version = reader.header().model.version;
  changes.header = sameVersion != reader.header();
  Writer writer(std::move(output), rerun.header());
  ChangeCounter counter(reader, rerun, changes);
  for (const TickRecord* record = nullptr; (record = rerun.next()) != nullptr;) {
    if (!rerun.crash.isOk()) return rerun.crash;
    counter.add(*record);
    writer.write(*record);
    if (changes.firstDivergentTick == rerun.agreement().firstDivergentTick) continue;
    changes.firstDivergentTick = rerun.agreement().firstDivergentTick;
    if (hooks.onDivergence) hooks.onDivergence({changes});
  }
  writer.finish(rerun.ending());
  std::erase_if(keptChannels,
                [&](const std::string& name) { return rerun.renewedChannels().contains(name); });
  return rerun.crash.isOk() ? rerun.brokenInvariant : rerun.crash;
}

CheckResult nondeterminismIn(RecordReader& renewed, const Build& build,
                             const PlaybackOptions& playback, const BlessOptions& options) {
  if (options.waitsForClock) waitForNextSecond(std::chrono::system_clock::now());
  CheckResult result = checkDeterminism(SyncCheck::Twice, renewed, build, playback);
  if (result.isOk()) result = checkDeterminism(SyncCheck::Fresh, renewed, build, playback);
  requirePlayable(result);
  if (result.verdict == Verdict::Diverged) {
    result.cause =
        "the model differs from itself, so new hashes would not hold; see `replay synctest`";
  }
  return result;
}

CheckResult objectionTo(const Changes& changes, const BlessOptions& options) {
  // With no hashes, nothing says that the commands were ever played.
  if (!changes.hadHashes) return {};
  const auto tick = changes.firstDivergentTick ? changes.firstDivergentTick : changes.firstTick;
  if (!options.acceptDivergence && changes.hashes + changes.nowAccepted + changes.nowRejected > 0) {
    return {
        Verdict::Diverged,
        fmt::format(
            "the result does not reproduce the recording; check the mapping or, if the game has "
            "changed too, {}",
            remedy::acceptDivergence),
        tick};
  }
  if (!changes.firstNowRejected || options.acceptRejections) return {};
  return {
      Verdict::Diverged,
      fmt::format("it now rejects {} that it accepted, so the replay may no longer test what it "
                  "did; if that is intended, {}",
                  counted(changes.nowRejected, "command"), remedy::acceptRejections),
      tick};
}

}  // namespace

Blessing bless(RecordReader& reader, const Build& build, const PlaybackOptions& playback,
               const BlessOptions& options, const BlessHooks& hooks) {
  Survey survey = surveyOf(rewound(reader));
  Blessing result{.changes = {.hadHashes = survey.hasHashes}};
  const Ending ending = reader.ending();
  const RerunOptions rerun{playback,
                           result.changes.hadHashes ? RerunOptions::Hashes::AsRecorded
                                                    : RerunOptions::Hashes::AsNewRecording,
                           survey.last, survey.hasHistory || options.addsHistory};
  os::ScratchFile scratch(reader.name());
  result.refusal = renew(rewound(reader), *build.model.create(), rerun, std::move(scratch.output),
                         result.changes, survey.channels, hooks);
  if (result.refusal.isOk() && (result.changes.any() || options.alwaysWrite)) {
    Reader renewed(std::move(scratch.input));
    if (result.changes.any()) result.refusal = nondeterminismIn(renewed, build, playback, options);
    if (result.refusal.isOk()) result.refusal = objectionTo(result.changes, options);
    if (result.refusal.isOk()) {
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
