#include "edit/continuation.h"

#include <fmt/format.h>

#include "edit/saved_game.h"
#include "replay/error.h"

namespace replay {

Continuation::Continuation(RecordReader& earlier, Model& model, std::optional<Tick> next,
                           PlaybackOptions options)
    : earlier_(earlier), model_(model), options_(std::move(options)) {
  const Tick first = earlier.header().firstTick;
  const Tick end = first + earlier.tickCount().value_or(0);
  next_ = next.value_or(end);
  if (next_ < first || next_ > end) {
    throw Error(ErrorCode::OutOfRange,
                fmt::format("{}: it cannot go on from tick {}; choose {} to {}", earlier.name(),
                            next_.value, first.value, end.value));
  }
  // Whether a replay is complete is known only once it has been read to its end.
  earlier.seek(end);
  isWhole_ = next.has_value() || (earlier.next() == nullptr && earlier.ending().complete);
  save_ = simulateState(earlier, next_ - 1, model, options_).save;
}

Header Continuation::resume() {
  Header header = earlier_.header();
  earlier_.seek(header.firstTick);
  for (Tick tick = header.firstTick; tick < next_ && earlier_.next() != nullptr;) ++tick;
  earlier_.seek(header.firstTick);
  timeline_.emplace(earlier_, model_, TimelineOptions{options_}).seek(next_ - 1);
  header.model = model_.info();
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
