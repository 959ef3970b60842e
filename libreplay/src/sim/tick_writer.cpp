#include "sim/tick_writer.h"

#include <utility>

#include "core/error_from.h"

namespace replay {

TickWriter::TickWriter(RecorderOutput& output, const Header& header, const RecorderOptions& options)
    : output_(output),
      options_(options),
      stateSchema_(header.model.stateSchema),
      history_(header, options),
      views_(options.recentStateTicks, options.recentStateBudget),
      lastFinal_(header.firstTick - 1),
      firstUnreported_(header.firstTick),
      historyFrom_(header.firstTick),
      keepsAllPlays_(options.keepsDiscardedPlays),
      afterLastPlay_(header.firstTick) {
  if (hasRollback()) views_.firstNeeded = header.firstTick;
}

void TickWriter::begin(PlayedTick* open, const TickRecord& next,
                       std::span<const std::string> sources) {
  confirm(next.tick - options_.rollbackWindow);
  if (!hasRollback()) {
    output_.advance(seal(open, false), next);
    history_.beginTick(next);
    return;
  }
  hold(open);
  discardFrom(next.tick);
  writeHeld(lastFinal_, false);
  writePlay(next, sources);
}

void TickWriter::writePlay(const TickRecord& next, std::span<const std::string> sources) {
  const bool isReloaded = std::exchange(hasLoaded_, false) && next.tick == afterLastPlay_;
  afterLastPlay_ = next.tick + 1;
  PlayLog::encode(block_, lastFinal_ + 1, next, sources, isReloaded);
  output_.writeAside([&](Journal& journal, bool isNewFile) {
    log_.add(block_.bytes());
    isNewFile ? log_.repeat(std::bind_front(&Journal::addPlay, &journal))
              : journal.addPlay(block_.bytes());
  });
}

void TickWriter::hold(PlayedTick* open) {
  if (open == nullptr) return;
  held_.push_back(std::exchange(*open, spares_.empty() ? PlayedTick() : std::move(spares_.back())));
  if (!spares_.empty()) spares_.pop_back();
}

void TickWriter::recycle(PlayedTick& play) {
  if (play.keyframe) output_.keepSpare(*std::exchange(play.keyframe, std::nullopt));
  spares_.push_back(std::move(play));
}

void TickWriter::discardFrom(Tick tick) {
  for (; !held_.empty() && held_.back().tick >= tick; held_.pop_back()) {
    PlayedTick& play = held_.back();
    restoreMarkers(play, play.tick);
    for (Marker& marker : play.markers) {
      if (!marker.byModel) peoplesMarkers_.emplace(play.tick, std::move(marker));
    }
    recycle(play);
  }
  views_.dropFrom(tick);
}

/// Gives `play` people's markers of its own discarded plays, and of those up to `last`.
void TickWriter::restoreMarkers(PlayedTick& play, Tick last) {
  const auto first = peoplesMarkers_.lower_bound(play.tick);
  const auto end = peoplesMarkers_.upper_bound(last);
  std::vector<Marker> restored;
  for (auto each = first; each != end; ++each) {
    // A game may give a marker again in each play.
    if (std::ranges::count(play.markers, each->second) == 0) restored.push_back(each->second);
  }
  play.markers.insert(play.markers.end(), restored.begin(), restored.end());
  peoplesMarkers_.erase(first, end);
}

void TickWriter::rewind(PlayedTick* open) {
  hold(open);
  hasLoaded_ = true;
}

void TickWriter::writeHeld(Tick end, bool isCutOff) {
  for (; !held_.empty() && held_.front().tick < end; held_.pop_front()) {
    PlayedTick& play = held_.front();
    restoreMarkers(play, play.tick);
    addRollbacksAndView(play);
    output_.writeWhole(*seal(&play, false), isCutOff);
    recycle(play);
  }
}

/// Does for a held play what a recording with no rollback does while the tick is played.
void TickWriter::addRollbacksAndView(PlayedTick& play) {
  // A file's journal always gets them, in case of a crash. Repacking drops them.
  if (keepsAllPlays_ || output_.isFile()) {
    if (auto own = log_.rollbacksOf(play.tick, play.tick > lastFinal_))
      play.rollbacks = std::move(own);
  }
  log_.dropBefore(play.tick + 1);
  history_.beginTick(play.record());
  const bool isWanted =
      play.viewSource != ViewSource::Step || options_.history == true || history_.takesDescribed();
  if (const std::optional<Bytes> view = views_.at(play.tick); view && isWanted)
    addToHistory(play.viewSource, *view);
  views_.firstNeeded = play.tick + 1;
}

void TickWriter::setView(PlayedTick& open, ViewSource source, Bytes view) {
  if (source == ViewSource::Offer && !history_.takesDescribed()) source = ViewSource::None;
  if (source == ViewSource::None && open.viewSource != ViewSource::None) return;
  if (options_.recentStateTicks > 0 || (hasRollback() && source != ViewSource::None))
    views_.set(open.tick, view);
  open.viewSource = source;
  if (!hasRollback()) addToHistory(source, view);
}

void TickWriter::addToHistory(ViewSource source, Bytes view) {
  if (source == ViewSource::Step) history_.add(view);
  if (source == ViewSource::Caller) history_.holdOwn(view);
  if (source == ViewSource::Offer) history_.offer(view);
}

bool TickWriter::needsKeyframeAt(Tick tick) const {
  // The flight recorder has not seen the keyframes that wait here.
  const auto hasKeyframe = [&](const PlayedTick& play) {
    return play.keyframe && !output_.needsKeyframeAt(tick, play.tick);
  };
  return output_.needsKeyframeAt(tick) && std::ranges::none_of(held_, hasKeyframe);
}

TickBuffer* TickWriter::seal(PlayedTick* play, bool isLast) {
  if (play == nullptr) return nullptr;
  const std::int64_t interval = options_.hashInterval;
  const bool hashIsDue = interval != 0 && (play->tick.value + 1) % interval == 0;
  const bool isWhole = isLast || play->keyframe;
  if (play->hash && (isWhole || hashIsDue) && !play->hasCopiedHash)
    addDefaultHash(*play, *play->hash, isWhole ? wholeHashBytes : options_.hashBits / 8);
  for (const auto& [channel, value, byModel] : play->channels)
    play->addHash({channel, value, 0, byModel});
  play->channels.clear();
  // A keyframe also serves as its tick's view, so the two have to be the same bytes.
  if (play->keyframe) views_.replace(play->tick, play->keyframe->viewOrSave());
  history_.endTick(*play);
  if (!play->history) historyFrom_ = play->tick + 1;
  if (!isLast && output_.isBusy() && !output_.needsKeyframeAt(play->tick)) play->keyframe.reset();
  if (play->keyframe) lastKeyframe_ = play->tick;
  // A flight recorder's file may start afresh here, with no earlier view for a patch to apply to.
  if (play->keyframe && output_.isCut()) history_.restart();
  return play;
}

bool TickWriter::reportDesync(PlayedTick* open, Tick tick) {
  confirm(tick);
  keepAllPlays();
  // Netcode reports each later tick too, since the checksums go on differing.
  const std::optional<Tick> earlier = std::exchange(lastDesync_, tick);
  if (earlier && tick - *earlier <= options_.recentStateTicks) return true;
  if (output_.isFull()) return false;
  const bool isUnreported = tick >= firstUnreported_;
  writeLateHistory(open, tick);
  const bool isThere =
      (isUnreported && options_.recentStateTicks > 0 && views_.at(tick)) || hasStateOf(tick, open);
  return isThere && tick >= output_.firstTickOfFile() && !output_.hasStopped();
}

/// Whether the tick's own records hold its state.
bool TickWriter::hasStateOf(Tick tick, const PlayedTick* open) const {
  const auto held = std::ranges::find(held_, tick, &PlayedTick::tick);
  const PlayedTick* unwritten = open != nullptr && open->tick == tick ? open
                                : held != held_.end()                 ? &*held
                                                                      : nullptr;
  if (unwritten == nullptr) return tick >= historyFrom_ || tick == lastKeyframe_;
  return unwritten->keyframe || unwritten->viewSource != ViewSource::None;
}

void TickWriter::writeLateHistory(PlayedTick* open, Tick tick) {
  // The game may end at once, so all that is final has to reach the file now.
  if (hasRollback()) writeHeld(lastFinal_, false);
  output_.stopDropping(hasRollback() ? nullptr : open, tick);
  for (const PlayedTick& play : held_)
    if (play.keyframe) views_.replace(play.tick, play.keyframe->viewOrSave());
  if (open != nullptr && open->keyframe) views_.replace(open->tick, open->keyframe->viewOrSave());
  // The first entry that a file holds must be a whole view, and not a patch to a dropped tick's.
  firstUnreported_ = std::max(firstUnreported_, output_.firstTickOfFile());
  const HistoryRun run = views_.historyOf(firstUnreported_, lastFinal_, stateSchema_);
  firstUnreported_ = lastFinal_ + 1;
  output_.writeAside([&](Journal& journal, bool isNewFile) {
    if (!run.lengths.empty()) journal.addLateHistory(run.encode());
    if (!hasRollback()) return;
    if (isNewFile) log_.repeat(std::bind_front(&Journal::addPlay, &journal));
    PlayLog::encodeConfirmation(block_, lastFinal_ + 1);
    journal.addPlay(block_.bytes());
  });
}

void TickWriter::finish(PlayedTick* open) {
  if (!hasRollback()) return output_.finish(seal(open, true), true);
  hold(open);
  if (!held_.empty() && !keeps(held_.back().tick)) {
    ticksLeftOut_ = held_.back().tick - lastFinal_;
    discardFrom(lastFinal_ + 1);
  }
  if (held_.empty()) return output_.finish(nullptr, keepsAllPlays_);
  writeHeld(held_.back().tick, false);
  PlayedTick last = std::move(held_.back());
  held_.clear();
  restoreMarkers(last, Tick{INT64_MAX});
  addRollbacksAndView(last);
  output_.advance(nullptr, last.record());
  output_.finish(seal(&last, true), keepsAllPlays_);
}

void TickWriter::abandon(PlayedTick* open, const TickRecord& next,
                         std::span<const std::string> sources) {
  if (!hasRollback()) return output_.abandon(seal(open, false), next);
  errorFrom([&] {
    if (output_.hasEnded()) return;
    keepAllPlays();
    hold(open);
    if (!next.commands.empty()) discardFrom(next.tick);
    writeHeld(afterLastPlay_, true);
    if (!next.commands.empty()) writePlay(next, sources);
  });
  output_.abandon(nullptr, {});
}

void TickWriter::stop(PlayedTick& open, const Error& cause) {
  if (!hasRollback()) return output_.stop(seal(&open, false), cause);
  keepAllPlays();
  // The game may still read the commands of `open`.
  held_.push_back(open);
  writeHeld(afterLastPlay_, true);
  output_.stop(nullptr, cause);
}

}  // namespace replay
