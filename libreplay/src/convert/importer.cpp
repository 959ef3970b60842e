#include "convert/importer.h"

#include "container/keyframe_codec.h"
#include "container/record_work.h"
#include "core/limits.h"
#include "replay/error.h"

namespace replay {

const TickRecord* Importer::next() {
  if (ended_) return nullptr;
  tick_.reset(header_.firstTick + ticksRead_++);
  try {
    ended_ = !readTick(tick_);
    return ended_ ? nullptr : &charged();
  } catch (const Error& error) {
    throw error.in(name());
  }
}

const TickRecord& Importer::charged() {
  work::Meter& meter = input_->work();
  tick_.workLimit = meter.limit();
  const TickRecord& record = tick_.record();
  meter.spend(work::ofTick + work::of(record.commands) + work::ofOutcome(record),
              "its ticks and commands");
  if (record.keyframe != nullptr) historyWork_.noteKeyframe(sizeOf(*record.keyframe));
  if (record.history && !record.history->empty()) {
    meter.spend(historyWork_.add(*record.history), "its history");
    // A text spells a large view out, and those bytes must not pay for patching it without end.
    meter.capSavings(3 * work::freeBytes);
  }
  return record;
}

void Importer::expectTicksUpTo(Tick end) {
  const std::int64_t ticks = std::max<std::int64_t>(end - header_.firstTick - ticksRead_, 0);
  input_->work().expect(work::ofTick * static_cast<std::uint64_t>(ticks), "its empty ticks");
}

SourceId Importer::addSource(const std::string& sourceName) {
  const SourceId id = sources_.add(sourceName);
  header_.sources.push_back(sourceName);
  return id;
}

SourceId Importer::joinSource(TickBuffer& tick, const std::string& sourceName) {
  const SourceId id = sources_.add(sourceName);
  tick.joined.push_back(sourceName);
  return id;
}

SourceId Importer::sourceNamed(TickBuffer& tick, const std::string& sourceName) {
  const std::optional<SourceId> known = sources_.find(sourceName);
  return known ? *known : joinSource(tick, sourceName);
}

Buffer Importer::takeRest(BufferedInput& input, std::string_view what) {
  constexpr std::size_t most = limits::blockBytes / 2;
  Buffer rest;
  for (Bytes piece; !(piece = input.take(1 << 14)).empty();) {
    if (rest.size() + piece.size() > most) {
      throw Error(ErrorCode::Limit,
                  std::string(what) + " is past the limit of 128 MiB; check that this is a replay");
    }
    rest.insert(rest.end(), piece.begin(), piece.end());
  }
  return rest;
}

}  // namespace replay
