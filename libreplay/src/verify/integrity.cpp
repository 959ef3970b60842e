#include "verify/integrity.h"

#include <fmt/format.h>

#include "container/history.h"
#include "container/rollbacks.h"
#include "core/compare.h"
#include "core/normaliser.h"
#include "core/work.h"
#include "replay/error.h"

namespace replay {
namespace {

[[noreturn]] void damaged(const RecordReader& reader, Tick tick, std::string_view problem) {
  throw Error(
      ErrorCode::Corrupt, reader.name(),
      fmt::format("tick {}: {}; run `replay recover` to save what is intact", tick.value, problem));
}

/// Every entry has to fit the view before it, and lead to the keyframe if the tick has one.
void checkHistory(const TickRecord& record, const Schema& schema, ViewTracker& views) {
  views.add({.tick = record.tick, .history = record.history, .workLimit = record.workLimit});
  const std::optional<Bytes> view = views.view();
  if (record.keyframe == nullptr) return;
  const Bytes stored = record.keyframe->viewOrSave();
  if (view && asText(*view) != asText(stored) &&
      !compareValues({schema, *view}, {schema, stored}).empty()) {
    throw Error(
        ErrorCode::Corrupt,
        fmt::format(
            "its history does not lead to its keyframe at tick {}; `replay bless` renews it",
            record.tick.value));
  }
  views.add(record);
}

void checkDiscarded(const RecordReader& reader, const TickRecord& record,
                    Normaliser& checkPayload) try {
  forEachDiscarded(record, [&](const DiscardedCommand& command) { checkPayload(command.payload); });
} catch (const Error& error) {
  damaged(reader, record.tick, error.at("its rollbacks").what());
}

void checkIndex(RecordReader& reader, const std::vector<Tick>& keyframes, std::int64_t ticks) {
  const Tick end = reader.header().firstTick + ticks;
  if (reader.tickCount() != ticks) damaged(reader, end, "the index ends elsewhere");
  for (const Tick tick : keyframes) {
    if (reader.keyframeAtOrBefore(tick) != tick)
      damaged(reader, tick, "the index lacks its keyframe");
  }
}

}  // namespace

std::int64_t checkIntegrity(RecordReader& reader) {
  Normaliser checkPayload(reader.header().model.commandSchema);
  ViewTracker views;
  std::vector<Tick> keyframes;
  std::int64_t ticks = 0;
  std::uint64_t payloadBytes = 0;
  bool hasPredicted = false;
  std::optional<Tick> finalAfterPredicted;
  for (; const TickRecord* record = reader.next(); ++ticks) {
    try {
      for (const Command& command : record->commands) {
        // Shared pointers let a short payload stand for a long one.
        payloadBytes += checkPayload(command.payload).size();
        work::require(payloadBytes, record->workLimit, "its commands");
      }
    } catch (const Error& error) {
      if (work::isRefusal(error)) throw error.at(record->tick).in(reader.name());
      damaged(reader, record->tick, error.what());
    }
    if (record->rollbacks) checkDiscarded(reader, *record, checkPayload);
    if (hasPredicted && !finalAfterPredicted && !isPredicted(*record))
      finalAfterPredicted = record->tick;
    hasPredicted |= isPredicted(*record);
    try {
      if (record->history) checkHistory(*record, reader.header().model.stateSchema, views);
    } catch (const Error& error) {
      throw error.in(reader.name());
    }
    if (record->keyframe != nullptr && record->keyframe->canResume)
      keyframes.push_back(record->tick);
  }
  // A cut may have taken the mark of the last tick.
  const bool isExcused =
      !reader.ending().complete && finalAfterPredicted == reader.header().firstTick + (ticks - 1);
  if (finalAfterPredicted && !isExcused)
    damaged(reader, *finalAfterPredicted, "it is final, though the tick before is only predicted");
  if (reader.canSeek() && reader.ending().complete) checkIndex(reader, keyframes, ticks);
  return ticks;
}

}  // namespace replay
