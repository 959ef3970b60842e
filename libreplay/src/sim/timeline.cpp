#include "replay/timeline.h"

#include <algorithm>
#include <utility>

#include "container/tick_range.h"
#include "core/normaliser.h"
#include "sim/states.h"
#include "sim/timeline_reader.h"

namespace replay {
namespace {

/// Divides the Recorder's default interval, so that a copy finds its keyframes in the cache.
constexpr std::int64_t keyframeSpacing = 30;
/// A seek caches keyframes only this close to its target, where the next step back will need them.
constexpr std::int64_t cachedApproach = 1200;

}  // namespace

class Timeline::Impl {
 public:
  Impl(RecordReader* replay, const Header& header, Model& model, const TimelineOptions& options)
      : reader(replay, header, options),
        playback(reader, model, options.playback),
        stored_(replay),
        model_(model),
        normalise_(header.model.commandSchema) {}

  const TickRecord* step() {
    const TickRecord* record = playback.step();
    if (record != nullptr && record->keyframe == nullptr) cacheKeyframe();
    return record;
  }

  void seek(Tick target) {
    const Tick start = reader.header().firstTick - 1;
    if (target < start || target >= reader.endTick()) {
      throw outsideReplay(reader.name(), target, start + 1, reader.endTick());
    }
    Tick from =
        std::max(reader.keyframeAtOrBefore(target).value_or(start), target - cachedApproach);
    if (playback.tick() <= target) from = std::max(from, playback.tick());
    playback.seek(from);
    while (playback.tick() < target && step() != nullptr) {
    }
    // A keyframe may have loaded inexactly. Playback::seek() then plays from the start.
    if (playback.agreement().firstDivergentTick) playback.seek(target);
  }

  void add(std::string_view source, Bytes payload) {
    added_.emplace_back(source, toBuffer(normalise_(payload)));
  }

  const TickRecord& advance() {
    reader.cut();
    TickBuffer tick;
    std::vector<std::string> names(reader.sources().begin(), reader.sources().end());
    for (const auto& [source, payload] : std::exchange(added_, {})) {
      const SourceId id = std::ranges::find(names, source) - names.begin();
      if (id == names.size()) tick.joined.push_back(names.emplace_back(source));
      tick.addCommand(id, payload);
    }
    reader.append(std::move(tick));
    playback.step();
    cacheKeyframe();
    return reader.setOutcome(playback.output(), model_.hash());
  }

  void copyTo(Recorder& recorder) {
    const Tick end = playback.tick() + 1;
    const Tick first = reader.header().firstTick;
    if (stored_ != nullptr) stored_->seek(first);
    for (Tick tick = first; tick < std::min(end, reader.fork()); ++tick) {
      recorder.copy(*stored_->next());
    }
    reader.seek(std::min(end, reader.fork()));
    while (recorder.nextTick() < end) recordAfresh(*reader.next(), recorder);
  }

  TimelineReader reader;
  Playback playback;

 private:
  void cacheKeyframe() {
    const Tick tick = playback.tick();
    if ((tick.value + 1) % keyframeSpacing != 0 || playback.agreement().firstDivergentTick) return;
    auto keyframe = model_.loadsExactly() ? keyframeOf(model_) : std::nullopt;
    if (keyframe && keyframe->canResume) reader.keyframes.add(tick, std::move(*keyframe));
  }

  /// Unlike a copy, this leaves hashes and keyframes to the recorder's options.
  void recordAfresh(const TickRecord& record, Recorder& recorder) const {
    for (const std::string& name : record.joined) recorder.source(name);
    for (const Command& command : record.commands) recorder.add(command.source, command.payload);
    recorder.beginTick();
    for (const Rejection& each : record.rejections) recorder.reject(each.command, each.reason);
    for (const Marker& marker : record.markers) recorder.mark(marker);
    recorder.setHash(reader.hashAt(record.tick));
    if (record.keyframe != nullptr && recorder.wantsKeyframe()) {
      recorder.setKeyframe(*record.keyframe);
    }
  }

  RecordReader* stored_;
  Model& model_;
  Normaliser normalise_;
  std::vector<std::pair<std::string, Buffer>> added_;
};

Timeline::Timeline(RecordReader& replay, Model& model, const TimelineOptions& options)
    : impl_(std::make_unique<Impl>(&replay, replay.header(), model, options)) {}
Timeline::Timeline(const Header& header, Model& model, const TimelineOptions& options)
    : impl_(std::make_unique<Impl>(nullptr, header, model, options)) {}
Timeline::Timeline(Timeline&&) noexcept = default;
Timeline& Timeline::operator=(Timeline&&) noexcept = default;
Timeline::~Timeline() = default;

Tick Timeline::tick() const { return impl_->playback.tick(); }
Tick Timeline::lastTick() const { return impl_->reader.endTick() - 1; }
const TickRecord* Timeline::step() { return impl_->step(); }
void Timeline::seek(Tick target) { impl_->seek(target); }

void Timeline::rewind(std::int64_t ticks) {
  const std::int64_t played = tick() - impl_->reader.header().firstTick + 1;
  seek(tick() - std::clamp<std::int64_t>(ticks, 0, played));
}

void Timeline::branch() { impl_->reader.cut(); }
void Timeline::add(std::string_view source, Bytes payload) { impl_->add(source, payload); }
const TickRecord& Timeline::advance() { return impl_->advance(); }
std::span<const std::string> Timeline::sources() const { return impl_->reader.sources(); }
const Agreement& Timeline::agreement() const { return impl_->playback.agreement(); }
void Timeline::copyTo(Recorder& recorder) { impl_->copyTo(recorder); }
std::size_t Timeline::keyframeBytes() const { return impl_->reader.keyframes.bytes(); }

}  // namespace replay
