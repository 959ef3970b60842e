#include "edit/truncate.h"

#include <fmt/format.h>

#include "container/game_time.h"
#include "container/tick_buffer.h"
#include "container/tick_range.h"
#include "edit/state_at.h"

namespace replay {
namespace {

/// Zero for a replay that goes by its tick rate.
GameTime measuredTimeBefore(RecordReader& reader, Tick tick) {
  GameClock clock(reader.header());
  reader.seek(reader.header().firstTick);
  const TickRecord* record = reader.next();
  if (record == nullptr || !record->microseconds) return {};
  for (; record != nullptr && record->tick < tick; record = reader.next()) clock.pass(*record);
  return clock.now();
}

void startAt(Cut& cut, RecordReader& reader, Tick first, std::optional<Buffer> state) {
  cut.header.startMicroseconds = measuredTimeBefore(reader, first).count();
  reader.seek(first);
  cut.header.sources.assign(reader.sources().begin(), reader.sources().end());
  cut.header.firstTick = first;
  cut.header.startUnknown = !state;
  cut.header.startState = std::move(state);
}

void planStart(Cut& cut, RecordReader& reader, Tick from, Tick last, Model* model,
               const PlaybackOptions& options) {
  const Header& original = reader.header();
  if (model != nullptr && !original.startUnknown) {
    if (auto save = simulateState(reader, from - 1, *model, options).save) {
      startAt(cut, reader, from, std::move(save));
      return;
    }
  }
  if (const auto keyframe = reader.keyframeAtOrBefore(from - 1)) {
    startAt(cut, reader, *keyframe + 1, storedState(reader, *keyframe).value_or(State()).save);
  } else if (original.startUnknown || !reader.keyframeAtOrBefore(last)) {
    startAt(cut, reader, from, std::nullopt);
    cut.start = Cut::Start::NoState;
  }
  if (cut.header.firstTick != from) cut.start = Cut::Start::Earlier;
}

void planEnd(Cut& cut, RecordReader& reader, Tick to, Model& model,
             const PlaybackOptions& options) {
  try {
    State state = simulateState(reader, to, model, options);
    if (!state.confirmed) return;
    cut.finalHash = std::move(state.hash);
    if (state.save) cut.finalKeyframe = {std::move(*state.save), std::move(state.ownView)};
  } catch (const Error& error) {
    // Cutting down a replay that no longer plays is a common way to study it.
    if (error.code() == ErrorCode::Corrupt || error.code() == ErrorCode::Io) throw;
  }
}

}  // namespace

Cut planCut(RecordReader& reader, std::optional<Tick> from, std::optional<Tick> to, Model* model,
            const PlaybackOptions& options) {
  const Tick first = reader.header().firstTick;
  const Tick last = first + reader.tickCount().value_or(0) - 1;
  if (from && to && *from > *to) {
    throw Error(ErrorCode::OutOfRange,
                fmt::format("{}: the cut would end at tick {}, before its start at {}; swap them",
                            reader.name(), to->value, from->value));
  }
  if (from && *from > last) throw outsideReplay(reader.name(), *from, first, last + 1);
  if (to && *to < first) throw outsideReplay(reader.name(), *to, first, last + 1);

  Cut cut{.header = reader.header()};
  if (from && *from > first) planStart(cut, reader, *from, last, model, options);
  const Tick end = std::min(to.value_or(last), last);
  cut.ticks = end - cut.header.firstTick + 1;
  if (model != nullptr && end < last && reader.keyframeAtOrBefore(end) != end) {
    planEnd(cut, reader, end, *model, options);
  }
  return cut;
}

void writeCut(RecordReader& reader, const Cut& cut, RecordWriter& writer) {
  const Tick last = cut.header.firstTick + cut.ticks - 1;
  // Every tick is read, since attachments and unknown blocks for the ending may lie anywhere.
  reader.seek(reader.header().firstTick);
  while (const TickRecord* record = reader.next()) {
    if (record->tick < cut.header.firstTick || record->tick > last) continue;
    if (record->tick < last || cut.finalHash.empty()) {
      writer.write(*record);
      continue;
    }
    TickBuffer final(*record);
    final.setDefaultHash(cut.finalHash);
    final.keyframe = cut.finalKeyframe;
    writer.write(final.record());
  }
  Ending ending = reader.ending();
  // Those of a cut-off file hold its half-written tick, which an export would write again.
  if (!ending.complete) ending.attachments.clear();
  writer.finish(ending);
}

}  // namespace replay
