#include "sim/flight_recorder.h"

#include "container/game_time.h"
#include "container/history.h"
#include "replay/reader.h"

namespace replay {
namespace {

/// Copies the ticks after `keyframe`, up to `last`, into a new journal that starts from it.
LiveJournal copyRecentTicks(std::unique_ptr<Input> input, Tick keyframe, Tick last,
                            std::unique_ptr<os::LiveFile> file) {
  Reader reader(std::move(input));
  const auto next = [&]() -> const TickRecord& {
    if (const TickRecord* record = reader.next()) return *record;
    throw Error(ErrorCode::Io, reader.name() + ": it was cut while it was being recorded");
  };
  LiveJournal copy{nullptr, file.get()};
  GameClock clock(reader.header());
  ViewTracker views;
  while (!copy.journal) {
    const TickRecord& record = next();
    clock.pass(record);
    views.add(record);
    if (record.tick < keyframe || record.keyframe == nullptr) continue;
    Header header = reader.header();
    header.firstTick = record.tick + 1;
    header.startMicroseconds = record.microseconds ? clock.now().count() : 0;
    header.startState = record.keyframe->save;
    header.startUnknown = false;
    header.sources.assign(reader.sources().begin(), reader.sources().end());
    copy.journal = std::make_unique<Journal>(std::exchange(file, nullptr), header);
  }
  for (TickBuffer tick(TickRecord{keyframe}); tick.tick < last;) {
    tick.assign(next());
    if (tick.tick == keyframe + 1) {
      views.add(tick.record());
      tick.history = views.wholeEntry();
    }
    copy.journal->begin(tick.record());
    copy.journal->end(tick, false);
  }
  copy.journal->flush();
  copy.file->sync();
  return copy;
}

}  // namespace

void FlightRecorder::endTick(LiveJournal& live, TickBuffer& tick, bool inBackground) {
  if (isBusy() && tick.keyframe) {
    // Ticks wait in memory while a copy is made, but a keyframe is too large for that.
    completeCopy(live, &tick.record());
  } else if (isBusy()) {
    sinceCopyBegan_.emplace_back(tick.record());
  }
  if (tick.keyframe && tick.keyframe->canResume) keyframes_.push_back(lastKeyframe_ = tick.tick);
  live.journal->end(tick, inBackground);

  const bool isUrgent = !inBackground || tick.tick + 1 - first_ >= 2 * span_;
  if (!isBusy()) startCopyIfDue(live, tick.tick, isUrgent);
  if (isBusy() &&
      (isUrgent || copy_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)) {
    completeCopy(live);
  }
}

void FlightRecorder::startCopyIfDue(LiveJournal& live, Tick last, bool isUrgent) {
  while (keyframes_.size() > 1 && last - keyframes_[1] >= span_) keyframes_.pop_front();
  if (keyframes_.empty() || last - keyframes_.front() < span_) return;
  const Tick keyframe = keyframes_.front();
  if (keyframe + 1 - first_ < spacing_ || (live.journal->isBusy() && !isUrgent)) return;
  live.journal->completeKeyframe();
  live.journal->flush();
  keyframes_.pop_front();
  firstOfCopy_ = keyframe + 1;
  std::unique_ptr<os::LiveFile> file = live.file->createReplacement();
  copy_ = std::async(std::launch::async, copyRecentTicks, live.file->reopen(), keyframe, last,
                     std::move(file));
}

void FlightRecorder::completeCopy(LiveJournal& live, const TickRecord* begun) {
  if (!isBusy()) return;
  LiveJournal copy = copy_.get();
  for (TickBuffer& tick : std::exchange(sinceCopyBegan_, {})) {
    copy.journal->begin(tick.record());
    copy.journal->end(tick, false);
  }
  if (begun != nullptr) copy.journal->begin(*begun);
  copy.journal->flush();
  copy.file->takePlaceOf(*live.file);
  first_ = firstOfCopy_;
  closing_ = std::async(std::launch::async, [old = std::exchange(live, std::move(copy))]() mutable {
    old.journal.reset();
  });
}

}  // namespace replay
