#include "sim/flight_recorder.h"

#include "container/clip_start.h"
#include "core/background.h"
#include "core/error_from.h"
#include "replay/reader.h"

namespace replay {
namespace {

/// Starts a journal from the keyframe of `record`, which `clock` has just passed. Its ticks have to
/// go through the mender.
std::pair<LiveJournal, ClipMender> journalAfter(const TickRecord& record, Header header,
                                                std::span<const std::string> sources,
                                                const GameClock& clock,
                                                std::unique_ptr<os::LiveFile> file,
                                                bool mayGetLateHistory) {
  CutPoint cut = CutPoint::after(record, sources);
  cut.time = record.microseconds ? clock.now() : GameTime();
  ClipMender mend = startClip(header, std::move(cut));
  os::LiveFile* borrowed = file.get();
  return {
      LiveJournal{std::make_unique<Journal>(std::move(file), header, mayGetLateHistory), borrowed},
      std::move(mend)};
}

/// A file must be on the disk before it replaces another, or a power cut could take both.
LiveJournal synced(LiveJournal copy) {
  copy.journal->commit();
  return copy;
}

/// Copies the ticks after `keyframe`, up to `last`, into a new journal that starts from it.
LiveJournal copyRecentTicks(std::unique_ptr<Input> input, Tick keyframe, Tick last,
                            std::unique_ptr<os::LiveFile> file, bool mayGetLateHistory) {
  Reader reader(std::move(input), work::anyExpansion);
  const auto next = [&]() -> const TickRecord& {
    if (const TickRecord* record = reader.next()) return *record;
    throw Error(ErrorCode::Io, reader.name(), "it was cut while it was being recorded");
  };
  GameClock clock(reader.header());
  const TickRecord* start = nullptr;
  while (start == nullptr || start->tick < keyframe || start->keyframe == nullptr)
    clock.pass(*(start = &next()));
  auto [copy, mend] = journalAfter(*start, reader.header(), reader.sources(), clock,
                                   std::move(file), mayGetLateHistory);
  for (TickBuffer tick(TickRecord{keyframe}); tick.tick < last;) {
    tick.assign(mend(next()));
    copy.journal->begin(tick.record());
    copy.journal->end(tick, false);
  }
  return synced(std::move(copy));
}

}  // namespace

FlightRecorder::FlightRecorder(Header header, std::int64_t span, bool mayGetLateHistory)
    : span_(span),
      spacing_(std::max<std::int64_t>(span / 2, 1)),
      mayGetLateHistory_(mayGetLateHistory),
      first_(header.firstTick),
      lastKeyframe_(first_ - 1),
      lastSave_(first_ - 1),
      clock_(header),
      header_(std::move(header)) {
  header_.startState.reset();
}

void FlightRecorder::endTick(LiveJournal& live, TickBuffer& tick, bool inBackground, bool isLast) {
  if (tick.keyframe) {
    // Ticks wait in memory while a copy is made, but a keyframe is too large for that.
    settle(live, &tick.record());
  } else if (isBusy()) {
    sinceCopyBegan_.emplace_back(tick.record());
  }
  clock_.pass({.microseconds = tick.microseconds});
  header_.sources.insert(header_.sources.end(), tick.joined.begin(), tick.joined.end());
  const bool hasSave = tick.keyframe && tick.keyframe->canResume;
  if (tick.keyframe) lastKeyframe_ = tick.tick;
  if (hasSave) saves_.push_back(lastSave_ = tick.tick);
  while (saves_.size() > 1 && tick.tick - saves_[1] >= span_) saves_.pop_front();

  const bool isCut = live.file->cutCause() != nullptr;
  if (isCut) {
    loss_ = *live.file->cutCause();
    // The backlog must not take the room that the new file needs.
    live.file->cut(*loss_);
    if (hasSave && !isLast) attempt([&] { startAfresh(live, tick.record()); });
  }
  isFull_ = desync_ && !isCut && tick.tick - *desync_ >= (tick.keyframe ? span_ : 2 * span_);
  live.journal->end(tick, inBackground && !isFull_);
  if (isFull_) live.journal->completeKeyframe();

  const bool isUrgent = !inBackground || tick.tick + 1 - first_ >= 2 * span_;
  if (isLast) live.file->drain();
  // A copy is costly, so one that has failed is tried again only now and then.
  if (!desync_ && !isBusy() && !isCut && (!copyError_ || hasSave || isLast)) {
    attempt([&] { startCopyIfDue(live, tick.tick, isUrgent); });
  }
  if (isBusy() && ((isCut ? !inBackground : isUrgent) ||
                   copy_.wait_for(std::chrono::seconds(0)) != std::future_status::timeout)) {
    attempt([&] { completeCopy(live); });
  }
  if (live.file->cutCause() != nullptr) return;
  if (tick.tick + 1 - first_ >= span_) loss_.reset();
  if (!desync_ && !isLast) cutIfOverdue(*live.file, tick.tick);
}

void FlightRecorder::attempt(const std::function<void()>& step) {
  bool lacksSpace = false;
  std::optional<Error> error = errorFrom([&] {
    try {
      step();
    } catch (const os::LackOfSpace&) {
      lacksSpace = true;
      throw;
    }
  });
  if (!error) return;
  copyError_ = std::move(error);
  copyLackedSpace_ = lacksSpace;
}

void FlightRecorder::startCopyIfDue(LiveJournal& live, Tick last, bool isUrgent) {
  if (saves_.empty() || last - saves_.front() < span_) return;
  const Tick keyframe = saves_.front();
  if (keyframe + 1 - first_ < spacing_ || (live.journal->isBusy() && !isUrgent)) return;
  live.journal->completeKeyframe();
  live.journal->flush();
  // The copy reads the file, which must therefore hold every tick.
  if (live.file->backlogCause() != nullptr) return;
  firstOfCopy_ = keyframe + 1;
  std::unique_ptr<os::LiveFile> file = live.file->createReplacement();
  copy_ = std::async(besideTheGame, copyRecentTicks, live.file->reopen(), keyframe, last,
                     std::move(file), mayGetLateHistory_);
}

void FlightRecorder::startAfresh(const LiveJournal& live, const TickRecord& tick) {
  firstOfCopy_ = tick.tick + 1;
  LiveJournal fresh = journalAfter(tick, header_, header_.sources, clock_,
                                   live.file->createReplacement(), mayGetLateHistory_)
                          .first;
  copy_ = std::async(besideTheGame, synced, std::move(fresh));
}

void FlightRecorder::completeCopy(LiveJournal& live, const TickRecord* begun) {
  std::vector<TickBuffer> ticks = std::exchange(sinceCopyBegan_, {});
  LiveJournal copy = copy_.get();
  for (TickBuffer& tick : ticks) {
    copy.journal->begin(tick.record());
    copy.journal->end(tick, false);
  }
  if (begun != nullptr) copy.journal->begin(*begun);
  copy.journal->flush();
  if (const Error* cause = copy.file->cutCause()) throw os::LackOfSpace(*cause);
  copy.file->takePlaceOf(*live.file);
  copy.journal->takeSpareFrom(*live.journal);
  first_ = firstOfCopy_;
  copyError_.reset();
  std::erase_if(saves_, [this](Tick save) { return save < first_; });
  closing_ = std::async(besideTheGame, [old = std::exchange(live, std::move(copy))]() mutable {
    old.journal.reset();
  });
}

void FlightRecorder::cutIfOverdue(os::LiveFile& file, Tick last) {
  if (last + 1 - first_ < 2 * span_) return;
  if (copyError_ && !copyLackedSpace_) {
    file.cut(loss_.emplace(*copyError_));
  } else if (last - lastSave_ >= 2 * span_) {
    file.cut(loss_.emplace(ErrorCode::Unsupported, file.name(),
                           "it takes no more ticks, since the game has given no save to start from "
                           "and the old ones cannot be dropped; give a save whenever a keyframe is "
                           "wanted, or keep all ticks"));
  }
}

}  // namespace replay
