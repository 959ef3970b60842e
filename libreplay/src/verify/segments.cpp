#include "verify/segments.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "container/clip_start.h"
#include "edit/filter_reader.h"
#include "replay/error.h"
#include "verify/result.h"

namespace replay {
namespace {

class SegmentReader final : public FilterReader {
 public:
  SegmentReader(RecordReader& reader, const Segment& segment)
      : FilterReader(reader), last_(segment.last) {
    reader.seek(segment.keyframe.value_or(header_.firstTick));
    if (!segment.keyframe) return;
    const TickRecord* record = reader.next();
    if (record == nullptr || record->keyframe == nullptr) {
      throw Error(ErrorCode::Corrupt, reader.name(),
                  fmt::format("the index lists a keyframe at tick {}, which has none; run "
                              "`replay recover`",
                              segment.keyframe->value));
    }
    mend_ = startClip(header_, CutPoint::after(*record, reader.sources()));
  }

  const TickRecord* next() override {
    const TickRecord* record = ended_ ? nullptr : original_.next();
    ended_ = record == nullptr || record->tick == last_;
    return record != nullptr ? &mend_(*record) : nullptr;
  }
  [[nodiscard]] std::optional<Tick> keyframeAtOrBefore(Tick tick) override {
    return original_.keyframeAtOrBefore(std::min(tick, last_.value_or(tick)));
  }
  [[nodiscard]] const Ending& ending() const override {
    return last_ ? whole_ : original_.ending();
  }

 private:
  std::optional<Tick> last_;
  bool ended_ = false;
  Ending whole_;
  ClipMender mend_;
};

}  // namespace

std::vector<Segment> segmentsOf(RecordReader& reader) {
  constexpr std::int64_t most = 64;
  const std::int64_t ticks = reader.tickCount().value_or(0);
  std::vector<Segment> segments(1);
  for (std::int64_t part = 1; part <= most; ++part) {
    const Tick end = reader.header().firstTick + std::min(ticks * part / most - 1, ticks - 2);
    const std::optional<Tick> keyframe = reader.keyframeAtOrBefore(end);
    if (keyframe <= segments.back().keyframe) continue;
    segments.back().last = keyframe;
    segments.push_back({keyframe});
  }
  return segments;
}

std::unique_ptr<RecordReader> readSegment(RecordReader& reader, const Segment& segment) {
  return std::make_unique<SegmentReader>(reader, segment);
}

void appendSegmentResult(CheckResult& whole, CheckResult next) {
  const auto addNew = [](auto& into, const auto& more) {
    std::set<std::string> known(into.begin(), into.end());
    std::ranges::copy_if(more, std::back_inserter(into),
                         [&](const auto& text) { return known.insert(text).second; });
  };
  whole.complete = next.complete;
  addNew(whole.uncheckedChannels, next.uncheckedChannels);
  if (!whole.isOk() && next.verdict != Verdict::Corrupt) return;
  // Whether the end is missing is judged for the whole replay.
  if (next.verdict == Verdict::Incomplete) {
    next.verdict = Verdict::Ok;
    next.cause = {};
  }
  next.hashesChecked += whole.hashesChecked;
  next.keyframesChecked += whole.keyframesChecked;
  next.uncheckedChannels = std::move(whole.uncheckedChannels);
  addNew(next.notes, whole.notes);
  if (!next.lastAgreeingTick) next.lastAgreeingTick = whole.lastAgreeingTick;
  whole = std::move(next);
}

}  // namespace replay
