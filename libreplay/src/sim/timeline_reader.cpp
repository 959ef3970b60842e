#include "sim/timeline_reader.h"

#include "replay/error.h"
#include "sim/states.h"

namespace replay {

TimelineReader::TimelineReader(RecordReader* stored, Header header, const TimelineOptions& options)
    : keyframes(options.keyframeBytes),
      stored_(stored),
      header_(std::move(header)),
      name_(stored != nullptr ? stored->name() : "the game"),
      usesStoredKeyframes_(stored != nullptr && !overridesConfig(options.playback, header_)) {
  header_.config = options.playback.config.value_or(header_.config);
  if (stored != nullptr && !stored->canSeek()) {
    throw Error(ErrorCode::Unsupported, name_, "this input cannot seek; use a .rply file");
  }
  seek(header_.firstTick);
}

Tick TimelineReader::fork() const {
  if (fork_) return *fork_;
  return header_.firstTick + (stored_ != nullptr ? stored_->tickCount().value_or(0) : 0);
}

const TickRecord* TimelineReader::next() {
  if (next_ >= endTick()) return nullptr;
  const TickRecord* record = next_ < fork() ? stored_->next() : &ownRecord(next_);
  if (record == nullptr) return nullptr;
  record_ = *record;
  if (record_.keyframe == nullptr || !usesStoredKeyframes_) record_.keyframe = keyframes.at(next_);
  sources_.insert(sources_.end(), record_.joined.begin(), record_.joined.end());
  ++next_;
  return &record_;
}

const TickRecord& TimelineReader::ownRecord(Tick tick) {
  const auto eventful = eventful_.find(tick);
  record_ = eventful != eventful_.end() ? eventful->second.record() : TickRecord{tick};
  if (!awaitsOutcome_ || tick + 1 != endTick()) {
    hashValue_ = hashBytes(hashAt(tick));
    hash_ = {{}, hashValue_};
    record_.hashes = {&hash_, 1};
  }
  return record_;
}

std::optional<std::int64_t> TimelineReader::tickCount() { return endTick() - header_.firstTick; }

void TimelineReader::seek(Tick tick) {
  next_ = tick;
  sources_ = header_.sources;
  if (stored_ != nullptr) {
    stored_->seek(std::min(tick, fork()));
    sources_.assign(stored_->sources().begin(), stored_->sources().end());
  }
  for (const auto& [at, eventful] : eventful_) {
    if (at >= tick) break;
    sources_.insert(sources_.end(), eventful.joined.begin(), eventful.joined.end());
  }
}

std::optional<Tick> TimelineReader::keyframeAtOrBefore(Tick tick) {
  const auto stored =
      usesStoredKeyframes_ ? stored_->keyframeAtOrBefore(std::min(tick, fork() - 1)) : std::nullopt;
  return std::max(stored, keyframes.atOrBefore(tick));
}

void TimelineReader::cut() {
  fork_ = std::min(fork(), next_);
  hashes_.resize(next_ - fork());
  eventful_.erase(eventful_.lower_bound(next_), eventful_.end());
  keyframes.dropAfter(next_ - 1);
  awaitsOutcome_ = false;
}

void TimelineReader::append(TickBuffer tick) {
  tick.tick = endTick();
  eventful_.insert_or_assign(endTick(), std::move(tick));
  hashes_.push_back(0);
  awaitsOutcome_ = true;
}

const TickRecord& TimelineReader::setOutcome(const StepOutput& output, std::uint64_t hash) {
  const Tick last = endTick() - 1;
  TickBuffer& tick = eventful_.at(last);
  tick.rejections = output.rejections;
  for (const std::string& marker : output.markers) tick.markers.push_back({marker, true});
  if (tick.commandCount() == 0 && tick.joined.empty() && tick.markers.empty()) {
    eventful_.erase(last);
  }
  hashes_.back() = hash;
  awaitsOutcome_ = false;
  return ownRecord(last);
}

}  // namespace replay
