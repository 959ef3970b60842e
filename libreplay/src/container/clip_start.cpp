#include "container/clip_start.h"

#include <algorithm>

namespace replay {

CutPoint CutPoint::after(const TickRecord& record, std::span<const std::string> sources) {
  CutPoint cut{record.tick + 1, record.keyframe->save, sources};
  cut.views.add(record);
  return cut;
}

const TickRecord& ClipMender::operator()(const TickRecord& record) {
  forEachKind<kind::Hashes, kind::History>([](auto each) {
    static_assert(!decltype(each)::facts.dependsOnTickBefore, "mend this kind here");
  });
  const bool startsHistory = record.tick == first_ && record.history;
  const auto reachesBack = [&](const Hash& hash) { return hash.span > record.tick - first_ + 1; };
  const bool cutsSpan = span_.ticks() > 0 && std::ranges::any_of(record.hashes, reachesBack);
  if (!startsHistory && !cutsSpan) return record;

  mended_.assign(record);
  if (startsHistory && !wholeHistory_) {
    views_.add(record);
    wholeHistory_ = std::exchange(views_, {}).wholeEntry();
  }
  if (startsHistory && wholeHistory_) mended_.history = wholeHistory_;
  if (cutsSpan) {
    mended_.clearHashes();
    for (const Hash& hash : record.hashes)
      hash.span > span_.ticks() ? span_.addRestOf(hash, mended_) : mended_.addHash(hash);
  }
  return mended_.record();
}

ClipMender startClip(Header& header, CutPoint cut) {
  header.firstTick = cut.firstTick;
  header.startUnknown = !cut.save;
  header.startState = std::move(cut.save);
  // The cut's list may be the header's own.
  header.sources = std::vector(cut.sources.begin(), cut.sources.end());
  if (cut.time) header.startMicroseconds = cut.time->count();
  return ClipMender(cut);
}

Header savedGame(const Header& game, Tick tick, Buffer save) {
  Header header{.model = game.model, .seed = game.seed, .config = game.config};
  startClip(header, {tick + 1, std::move(save)});
  return header;
}

}  // namespace replay
