#include <fmt/format.h>

#include <algorithm>

#include "container/clip_start.h"
#include "container/crash_record.h"
#include "container/tick_range.h"
#include "core/error_from.h"
#include "edit/filter_reader.h"
#include "edit/state_at.h"
#include "replay/edit.h"
#include "sim/comparison.h"

namespace replay {
namespace {

/// The game time at which `tick` begins; zero for a replay whose ticks have no lengths.
GameTime measuredTimeBefore(RecordReader& reader, Tick tick) {
  GameClock clock(reader.header());
  const TickRecord* record = rewound(reader).next();
  if (record == nullptr || !record->microseconds) return {};
  for (; record != nullptr && record->tick < tick; record = reader.next()) clock.pass(*record);
  return clock.now();
}

/// Runs `work`, and ignores a failure of the model. Cutting down a replay that no longer plays is a
/// common way to study it.
void ignoringModelFailure(const std::function<void()>& work) {
  const std::optional<Error> error = errorFrom(work);
  if (error && (error->code() == ErrorCode::Corrupt || error->code() == ErrorCode::Io)) {
    throw Error(*error);
  }
}

class ClipReader final : public FilterReader {
 public:
  ClipReader(RecordReader& original, Tick last, bool endsAsAsked)
      : FilterReader(original), last_(last), endsAsAsked_(endsAsAsked) {}

  /// `span` has the ticks before `first` that the clip's first hash covers.
  void startAt(Tick first, std::optional<Buffer> save, SpanHasher span = {}) {
    CutPoint cut{first, std::move(save), {}, measuredTimeBefore(original_, first),
                 {},    std::move(span)};
    trackUpTo(original_, first - 1, cut.views);
    original_.seek(first);
    cut.sources = original_.sources();
    mend_ = startClip(header_, std::move(cut));
  }
  /// Gives the last tick a whole hash, and a keyframe if the model can save. `span` has the clip's
  /// ticks after its last recorded hash.
  void endWith(State state, SpanHasher span) {
    finalState_ = std::move(state);
    finalSpan_ = std::move(span);
  }

  // Every tick of the original is read, since what belongs to its ending may lie anywhere.
  const TickRecord* next() override {
    while (const TickRecord* record = original_.next()) {
      isShortened_ = record->tick > last_;
      if (record->tick < header_.firstTick || record->tick > last_) continue;
      return record->tick == last_ ? &lastTick(mend_(*record)) : &mend_(*record);
    }
    ending_ = original_.ending();
    // A cut-off file's attachments hold its half-written tick, which an export would write again.
    if (!ending_.complete) ending_.attachments.clear();
    crashesOfClip().storeIn(ending_);
    // Ticks that are missing after the cut are no loss to the clip.
    ending_.complete = ending_.complete || endsAsAsked_;
    return nullptr;
  }
  [[nodiscard]] std::span<const std::string> sources() const override {
    return original_.sources().first(std::min(original_.sources().size(), finalSourceCount_));
  }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::optional<std::int64_t> tickCount() override {
    return last_ - header_.firstTick + 1;
  }

 private:
  [[nodiscard]] Crashes crashesOfClip() const {
    Crashes crashes = Crashes::of(original_.ending());
    if (isShortened_) crashes.fatal.reset();
    if (!crashes.survived) return crashes;
    const Tick first = original_.header().firstTick;
    const Tick tick = crashes.survived->tick.value_or(first);
    if ((isShortened_ && tick > last_) || std::max(tick, first) < header_.firstTick)
      crashes.survived.reset();
    return crashes;
  }

  const TickRecord& lastTick(const TickRecord& record) {
    finalSourceCount_ = original_.sources().size();
    if (!finalState_) return record;
    finalTick_.assign(record);
    finalTick_.clearHashes();
    finalTick_.addHash({{}, finalState_->hash});
    for (const Hash& hash : record.hashes) {
      // A whole hash makes a short one of the same 64 bits needless.
      const bool isNeedless = hash.channel.empty() && hash.span <= 1 &&
                              isHashOf(hash, {wholeValueOf({{}, finalState_->hash})});
      if (!isNeedless) finalTick_.addHash(hash);
    }
    if (finalSpan_.ticks() > 0) finalSpan_.addTo(finalTick_);
    if (finalState_->save || finalState_->ownView) {
      finalTick_.keyframe = {finalState_->save.value_or(Buffer()), finalState_->ownView,
                             finalState_->save.has_value()};
    }
    return finalTick_.record();
  }

  Tick last_;
  bool endsAsAsked_;
  bool isShortened_ = false;  // Whether the original has ticks after the clip's last.
  std::optional<State> finalState_;
  SpanHasher finalSpan_;
  ClipMender mend_;
  TickBuffer finalTick_;
  std::size_t finalSourceCount_ = SIZE_MAX;
  Ending ending_;
};

/// If a hash covers both `tick` and the next one, this gives its ticks up to `tick`, but none
/// before `from`. Otherwise it is empty.
SpanHasher spanCutAfter(Tick tick, Tick from, RecordReader& reader, Model& model,
                        const PlaybackOptions& options) {
  reader.seek(tick + 1);
  const TickRecord* record = nullptr;
  while ((record = reader.next()) != nullptr && defaultHashOf(*record) == nullptr) {
  }
  if (record == nullptr) return {};
  from =
      std::max(from, record->tick - (std::ranges::max(record->hashes, {}, &Hash::span).span - 1));
  SpanHasher span;
  if (from > tick) return span;
  Playback playback(rewound(reader), model, options);
  playback.seek(from - 1);
  while (playback.tick() < tick && playback.step() != nullptr)
    span.add({model.hash(), playback.output().hashDigest}, playback.output().hashes);
  return span;
}

Clip::Start chooseStart(ClipReader& clip, RecordReader& reader, Tick from, Tick replayEnd,
                        const TruncateOptions& options) {
  const bool startUnknown = reader.header().startUnknown;
  if (options.model != nullptr && !startUnknown) {
    if (auto save = simulateState(reader, from - 1, *options.model, options.playback).save) {
      clip.startAt(from, std::move(save),
                   spanCutAfter(from - 1, reader.header().firstTick, reader, *options.model,
                                options.playback));
      return Clip::Start::Exact;
    }
  }
  if (const auto keyframe = reader.keyframeAtOrBefore(from - 1)) {
    clip.startAt(*keyframe + 1, storedState(reader, *keyframe).value_or(State()).save);
  } else if (startUnknown || !reader.keyframeAtOrBefore(replayEnd)) {
    clip.startAt(from, std::nullopt);
    return Clip::Start::NoState;
  }
  return clip.header().firstTick == from ? Clip::Start::Exact : Clip::Start::Earlier;
}

/// The first tick up to `last` at which the model contradicts a hash, a rejection or a keyframe.
std::optional<Tick> firstContradiction(RecordReader& reader, Tick last, Model& model,
                                       const PlaybackOptions& options) {
  Playback playback(reader, model, options);
  Buffer spare;
  while (playback.tick() < last) {
    const TickRecord* record = playback.stepToward(last);
    if (record == nullptr) break;
    if (const auto tick = playback.agreement().firstDivergentTick) return tick;
    if (record->keyframe == nullptr) continue;
    const auto fields =
        compareWithKeyframe(*record->keyframe, reader.header().model.stateSchema, model, spare);
    if (fields && !fields->empty()) return record->tick;
  }
  return std::nullopt;
}

/// Throws if the clip fails where the whole replay does not, for which only the load can be at
/// fault.
void requireExactLoad(ClipReader& clip, RecordReader& reader, Model& model,
                      const PlaybackOptions& options) {
  const Tick first = clip.header().firstTick;
  std::optional<Tick> inClip;
  bool originalAgrees = false;
  ignoringModelFailure([&] {
    reader.seek(first);
    inClip = firstContradiction(clip, first + (clip.tickCount().value_or(0) - 1), model, options);
    originalAgrees = inClip && !firstContradiction(rewound(reader), *inClip, model, options);
  });
  if (!inClip || !originalAgrees) return;
  throw Error(ErrorCode::Diverged, reader.name(),
              fmt::format("the game's load is inexact: loaded at tick {}, it diverges at tick "
                          "{}, which it does not when played from the start, so the clip would not "
                          "verify; keep the replay's start, or let `replay synctest` find what the "
                          "save leaves out",
                          first.value - 1, inClip->value));
}

}  // namespace

Clip truncate(RecordReader& reader, const TruncateOptions& options) {
  const auto& [from, to, model, playback] = options;
  const Tick first = reader.header().firstTick;
  const Tick last = first + reader.tickCount().value_or(0) - 1;
  if (from && to && *from > *to) {
    throw Error(ErrorCode::OutOfRange, reader.name(),
                fmt::format("the cut would end at tick {}, before its start at {}; swap them",
                            to->value, from->value));
  }
  if (from && *from > last) throw outsideReplay(reader.name(), *from, first, last + 1);
  if (to && *to < first) throw outsideReplay(reader.name(), *to, first, last + 1);

  const Tick end = std::min(to.value_or(last), last);
  auto clip = std::make_unique<ClipReader>(reader, end, to && *to <= last);
  Clip::Start start = Clip::Start::Exact;
  if (from && *from > first) start = chooseStart(*clip, reader, *from, last, options);
  if (model != nullptr && end < last && reader.keyframeAtOrBefore(end) != end) {
    ignoringModelFailure([&] {
      State state = simulateState(reader, end, *options.model, options.playback);
      if (!state.confirmed) return;
      clip->endWith(std::move(state), spanCutAfter(end, clip->header().firstTick, reader,
                                                   *options.model, options.playback));
    });
  }
  if (model != nullptr && clip->header().firstTick > first && clip->header().startState) {
    requireExactLoad(*clip, reader, *model, playback);
  }
  rewound(reader);
  return {std::move(clip), start};
}

}  // namespace replay
