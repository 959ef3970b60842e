#include "verify/edit_evidence.h"

#include <fmt/format.h>

#include "core/error_from.h"
#include "sim/states.h"
#include "verify/rerun.h"
#include "verify/verifier.h"

namespace replay {
namespace {

bool haveSameHashes(const TickRecord& a, const TickRecord& b) {
  const auto gameHashesOf = [](const TickRecord& record) {
    std::vector<Hash> hashes(record.hashes.begin(), record.hashes.end());
    std::erase_if(hashes, [](const Hash& hash) { return !hash.channel.empty() && !hash.byModel; });
    return hashes;
  };
  return defaultHashOf(a) != nullptr &&
         std::ranges::equal(gameHashesOf(a), gameHashesOf(b), [](const Hash& x, const Hash& y) {
           return x.channel == y.channel && hashesAgree(x, y) == true;
         });
}

/// The edited replay with the original's outcomes, up to the first tick in which the game's state
/// depends on the edit.
class WithRecordedOutcomes final : public FilterReader {
 public:
  /// The two reruns hold what the game does today, with a hash for every tick.
  WithRecordedOutcomes(RecordReader& edited, RecordReader& editedRerun, RecordReader& original,
                       RecordReader& originalRerun)
      : FilterReader(edited),
        editedRerun_(editedRerun),
        recording_(original),
        recordingRerun_(originalRerun) {}

  const TickRecord* next() override {
    const TickRecord* record = original_.next();
    if (record == nullptr || hasParted_) return record;
    const TickRecord* now = editedRerun_.next();
    const TickRecord* recorded = recording_.next();
    const TickRecord* before = recordingRerun_.next();
    hasParted_ = now == nullptr || recorded == nullptr || before == nullptr ||
                 !haveSameHashes(*before, *now);
    if (hasParted_) return record;
    TickRecord both = *record;
    forEachKind([&](auto each) {
      if (each.facts.role == kind::Derived) both.*each.viewed = recorded->*each.viewed;
    });
    const bool rejectsAlike = record->commands.size() == recorded->commands.size() &&
                              std::ranges::equal(before->rejections, now->rejections);
    both.rejections = (rejectsAlike ? recorded : now)->rejections;
    tick_.assign(both);
    tick_.dropIf(kind::Markers(), isDerived<kind::Markers>);
    const bool marksAlike = modelMarkersOf(*before) == modelMarkersOf(*now);
    for (std::string& name : modelMarkersOf(marksAlike ? *recorded : *now))
      tick_.markers.push_back({std::move(name), true});
    return &tick_.record();
  }

 private:
  RecordReader& editedRerun_;
  RecordReader& recording_;
  RecordReader& recordingRerun_;
  bool hasParted_ = false;
  TickBuffer tick_;
};

}  // namespace

void EditEvidence::addOriginal(RecordReader& original) {
  if (original_ == nullptr) {
    original_ = &original;
    nextTick_ = original.header().firstTick;
  }
  HistorySpans own;
  for (rewound(original); const TickRecord* record = original.next(); ++nextTick_) {
    history_.add({.tick = nextTick_, .hashes = record->hashes, .history = record->history});
    own.add(*record);
  }
  const bool isWhole = own.isOpen() && own.all().back().from == original.header().firstTick;
  hasPartialHistory_ = hasPartialHistory_ || (!own.empty() && !isWhole);
  const std::optional<Error> error = errorFrom([&] {
    if (!difference_.isOk()) return;
    difference_ = recordedDifference(original, *build_.inNewProcess.create(), playback_, counted_);
    nameWithDifference_ = original.name();
  });
  // A game cannot contradict a replay that it cannot play, nor give it new hashes.
  if (error && error->code() != ErrorCode::Incompatible) throw Error(*error);
  rewound(original);
}

std::unique_ptr<RecordReader> EditEvidence::restore(RecordReader& edited) {
  if (difference_.isOk())
    return rehash(edited, *build_.model.create(), {.playback = playback_, .keepsRecorded = true},
                  history_.empty() || hasPartialHistory_ ? history_ : HistorySpans::everyTick());
  const auto rerunOf = [&](RecordReader& reader) {
    const auto model = build_.inNewProcess.create();
    Rerun rerun(rewound(reader), *model, {playback_});
    return scratchCopyOf(rerun);
  };
  const auto editedRerun = rerunOf(edited);
  const auto originalRerun = rerunOf(*original_);
  WithRecordedOutcomes result(rewound(edited), *editedRerun, rewound(*original_), *originalRerun);
  auto copy = scratchCopyOf(result);
  skipToEnding(*original_);
  return copy;
}

void EditEvidence::requireDifferenceIn(RecordReader& result) const {
  if (difference_.isOk()) return;
  const CheckResult now = verifyOnce(rewound(result), *build_.inNewProcess.create(), {playback_},
                                     {.ignoresInvariants = counted_ == Counted::Contradictions});
  rewound(result);
  if (isFailure(now.verdict)) return;
  throw Error(
      ErrorCode::Diverged, nameWithDifference_,
      "it " + headlineOf(difference_) +
          ". The edit cannot keep that failure, so nothing was written; name a "
          "model that passes the replay, such as the build that recorded it, or leave the "
          "ticks up to the failure as they are, or give the failure up with `replay bless`");
}

}  // namespace replay
