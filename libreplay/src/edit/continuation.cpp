#include "edit/continuation.h"

#include <fmt/format.h>

#include "container/clip_start.h"
#include "container/rollbacks.h"
#include "core/bookkeeping.h"
#include "edit/reframed.h"
#include "edit/rewrite_guard.h"
#include "replay/error.h"

namespace replay {
namespace {

/// Searches by halves, since every tick after a predicted one is predicted too.
std::optional<Tick> firstPredictedBefore(Tick end, RecordReader& reader) {
  Tick low = reader.header().firstTick;
  Tick high = end;
  // The last tick is tried first, as most replays have no predicted one.
  for (Tick tick = end - 1; low < high; tick = low + (high - low) / 2) {
    reader.seek(tick);
    const TickRecord* record = reader.next();
    record != nullptr&& isPredicted(*record) ? high = tick : low = tick + 1;
  }
  return high < end ? std::optional(high) : std::nullopt;
}

}  // namespace

Continuation::Continuation(RecordReader& earlier, Model& model, std::optional<Tick> next,
                           PlaybackOptions options)
    : earlier_(earlier), model_(model), options_(std::move(options)) {
  const Tick first = earlier.header().firstTick;
  const Tick end = first + earlier.tickCount().value_or(0);
  firstPredicted_ = firstPredictedBefore(end, earlier);
  next_ = next.value_or(firstPredicted_.value_or(end));
  if (next_ < first || next_ > end) {
    throw Error(ErrorCode::OutOfRange, earlier.name(),
                fmt::format("it cannot go on from tick {}; choose {} to {}", next_.value,
                            first.value, end.value));
  }
  // Whether a replay is complete is known only once it has been read to its end.
  earlier.seek(end);
  isWhole_ = next.has_value() || (earlier.next() == nullptr && earlier.ending().complete);
  save_ = simulateState(earlier, next_ - 1, model, options_).save;
}

Header Continuation::resume() {
  if (firstPredicted_ && next_ > *firstPredicted_) {
    throw Error(ErrorCode::OutOfRange, earlier_.name(),
                describePredicted(*firstPredicted_) + "; go on from that tick, or an earlier one");
  }
  Header header = earlier_.header();
  // A recording has no ending of its own, so the header takes what the earlier one's held.
  for (const Attachment& each : skipToEnding(earlier_).attachments) {
    if (!bookkeeping::isBookkeeping(each.name)) header.attachments.push_back(each);
  }
  RewriteGuard guard;
  Reframed copy(guard.protect(rewound(earlier_)), header, Ending());
  guard.check(copy);
  guard.requireNoLoss();
  timeline_.emplace(rewound(earlier_), model_, TimelineOptions{options_}).seek(next_ - 1);
  header.model = model_.info();
  // The copied ticks were played at the recorded rate, which a new header must not hide.
  if (const TickRate rate = earlier_.header().model.tickRate; rate.ticks != 0)
    header.model.tickRate = rate;
  return header;
}

void Continuation::copyTo(Recorder& recorder) {
  if (timeline_) timeline_->copyTo(recorder);
}

std::optional<Header> Continuation::asSavedGame() const {
  if (!save_) return std::nullopt;
  return savedGame(earlier_.header(), next_ - 1, *save_);
}

}  // namespace replay
