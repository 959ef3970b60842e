#include "verify/integrity.h"

#include <fmt/format.h>

#include "core/normaliser.h"
#include "replay/error.h"

namespace replay {
namespace {

[[noreturn]] void damaged(const RecordReader& reader, Tick tick, std::string_view problem) {
  throw Error(ErrorCode::Corrupt,
              fmt::format("{}: tick {}: {}; run `replay recover` to save what is intact",
                          reader.name(), tick.value, problem));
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
  std::vector<Tick> keyframes;
  std::int64_t ticks = 0;
  for (; const TickRecord* record = reader.next(); ++ticks) {
    try {
      for (const Command& command : record->commands) checkPayload(command.payload);
    } catch (const Error& error) {
      damaged(reader, record->tick, error.what());
    }
    if (record->keyframe != nullptr) keyframes.push_back(record->tick);
  }
  if (reader.canSeek() && reader.ending().complete) checkIndex(reader, keyframes, ticks);
  return ticks;
}

}  // namespace replay
