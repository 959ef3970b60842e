#include "play/arrivals.h"

#include <utility>

#include "container/envelope.h"
#include "container/tick_range.h"

namespace replay::play {
namespace {

constexpr std::int64_t ticksPerIndexEntry = 64;

}  // namespace

Arrivals::Arrivals(const Open& open)
    : live_(open([this] { return keepReceiving_.load(); })),
      file_(name()),
      blocksOut_(std::move(file_.output), Compression::Fast),
      groupsOut_(blocksOut_, header(), std::nullopt),
      index_{{header().firstTick, blocksOut_.position()}} {
  blocksOut_.flush();
  // The live reader has its limit already.
  readHeader(blocksIn_.emplace(std::move(file_.input), work::anyExpansion));
  groupsIn_.emplace(*blocksIn_, index_.front(), header().firstTick, header().sources);
  receiver_ = std::thread([this] { receive(); });
}

Arrivals::~Arrivals() {
  keepReceiving_ = false;
  receiver_.join();
}

void Arrivals::receive() {
  try {
    Compressor compressor(Compression::Fast);
    while (const TickRecord* record = keepReceiving_ ? live_->next() : nullptr) {
      groupsOut_.addInput(*record);
      groupsOut_.addOutcome(*record);
      groupsOut_.writeInput(record->tick);
      groupsOut_.writeOutcome();
      if (record->keyframe != nullptr)
        blocksOut_.addStored(
            KeyframeEncoder::encodeWhole(record->tick, *record->keyframe, compressor));
      blocksOut_.flush();

      const std::scoped_lock lock(mutex_);
      for (const std::string& source : record->joined)
        lateSources_.push_back({source, record->tick});
      for (const Marker& marker : record->markers) markers_.push_back({record->tick, marker.name});
      if (record->keyframe != nullptr && record->keyframe->canResume)
        keyframes_.insert(record->tick);
      if (++ticks_ % ticksPerIndexEntry == 0) {
        index_.push_back({record->tick + 1, blocksOut_.position()});
      }
    }
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    receiveError_ = std::current_exception();
  }
  hasEnded_ = true;
}

const TickRecord* Arrivals::next() {
  const Tick tick = groupsIn_->nextEntry().tick;
  if (tick - header().firstTick >= ticks_ || !groupsIn_->advance()) return nullptr;
  return &groupsIn_->group().at(tick, groupsIn_->decodeKeyframe(decoder_));
}

std::span<const std::string> Arrivals::sources() const { return groupsIn_->sources().names(); }

void Arrivals::seek(Tick tick) {
  const std::scoped_lock lock(mutex_);
  const Tick first = header().firstTick;
  if (tick < first || tick > first + ticks_)
    throw outsideReplay(name(), tick, first, first + ticks_);
  const IndexEntry entry = index_[(tick - first) / ticksPerIndexEntry];
  std::vector<std::string> names = header().sources;
  for (const LateSource& source : lateSources_) {
    if (source.joins < entry.tick) names.push_back(source.name);
  }
  groupsIn_->restart(entry, names);
  while (groupsIn_->nextEntry().tick < tick && groupsIn_->advance()) {
  }
}

std::optional<Tick> Arrivals::keyframeAtOrBefore(Tick tick) {
  const std::scoped_lock lock(mutex_);
  const auto after = keyframes_.upper_bound(tick);
  return after == keyframes_.begin() ? std::nullopt : std::optional(*std::prev(after));
}

std::vector<TimedMarker> Arrivals::takeNewMarkers() {
  const std::scoped_lock lock(mutex_);
  if (receiveError_) std::rethrow_exception(std::exchange(receiveError_, nullptr));
  return std::exchange(markers_, {});
}

}  // namespace replay::play
