#include "container/play_log.h"

#include "container/rollbacks.h"
#include "container/varint.h"
#include "core/limits.h"

namespace replay {
namespace {

void appendTo(Buffer& buffer, Bytes more) { buffer.insert(buffer.end(), more.begin(), more.end()); }

/// Writes all of a Play block that comes before its play.
void beginPlayBlock(ScratchBytes& body, Tick firstPredicted, Tick tick,
                    std::span<const std::string> joined, Bytes before) {
  PlayLog::encodeConfirmation(body, firstPredicted);
  appendVarint(body, tick.value);
  appendVarint(body, joined.size());
  for (const std::string& name : joined) appendSized(body, asBytes(name));
  appendSized(body, before);
}

Tick readPlayedTick(ByteCursor& body) {
  return {static_cast<std::int64_t>(
      body.varint(limits::firstTick + limits::ticks + limits::rollbackWindow))};
}

}  // namespace

void PlayLog::encode(ScratchBytes& body, Tick firstPredicted, const TickRecord& tick,
                     std::span<const std::string> sources, bool isReloaded) {
  constexpr std::array<std::uint8_t, 2> reload = {static_cast<std::uint8_t>(RollbackCode::Load), 0};
  beginPlayBlock(body, firstPredicted, tick.tick, tick.joined, isReloaded ? reload : Bytes());
  appendPlay(body, tick, sources);
}

void PlayLog::encodeConfirmation(ScratchBytes& body, Tick firstPredicted) {
  body.clear();
  appendVarint(body, firstPredicted.value);
}

void PlayLog::add(Bytes body) {
  ByteCursor rest(body);
  firstPredicted_ = readPlayedTick(rest);
  if (rest.left() == 0) return;
  const Tick tick = readPlayedTick(rest);
  Play play;
  play.joined.resize(rest.limited(limits::sources, "65,536 sources"));
  for (std::string& name : play.joined) name = asText(rest.takeSized());
  const Bytes before = rest.takeSized();
  const DiscardedPlays steps = DiscardedPlays::decode(before, tick);
  if (steps.isPredicted) malformed("a play has a step of an unknown kind");
  play.own = toBuffer(rest.take(rest.left()));
  play.microseconds = DiscardedPlays::skimPlay(play.own, play.commands).microseconds;
  play.itemsBefore = steps.items();
  play.lacksSteps = steps.lacksSteps;
  // A reader that has sought, or has joined a stream late, lacks the earlier plays.
  if (tick < first_ || tick > end()) {
    dropBefore(end());
    first_ = tick;
  }
  discardFrom(tick, play);
  appendTo(play.before, before);
  play.lacksSteps |= !DiscardedPlays::fits(play.before.size(), play.itemsBefore);
  if (play.lacksSteps) play.before = Buffer{static_cast<std::uint8_t>(RollbackCode::Omitted)};
  bytes_ += play.size();
  plays_.push_back(std::move(play));
  // The last final tick waits for its group too, since it may be the replay's last.
  if (std::ssize(plays_) > limits::rollbackWindow + 1 || bytes_ > limits::chunkPayloadBytes) {
    throw Error(ErrorCode::Limit,
                "the ticks that are not final are past the limit of 4,096, or of 512 MiB");
  }
}

/// Takes the plays from `tick` on out. They become the steps before `next`, which end with a load.
void PlayLog::discardFrom(Tick tick, Play& next) {
  if (tick == end()) return;
  const auto first = plays_.begin() + (tick - first_);
  for (auto play = first; play != plays_.end(); ++play) {
    bytes_ -= play->size();
    play == first ? void(next.before = std::move(play->before))
                  : appendTo(next.before, play->before);
    appendTo(next.before, play->own);
    next.itemsBefore += play->itemsBefore + 1 + play->commands;
    next.lacksSteps |= play->lacksSteps;
  }
  ScratchBytes load;
  appendLoad(load, end() - tick);
  appendTo(next.before, load.bytes());
  ++next.itemsBefore;
  plays_.erase(first, plays_.end());
}

void PlayLog::passChunk(Tick tick) {
  const Tick last = tick - 1;
  remainder_ = {};
  if (last >= first_ && last < end())
    remainder_ = {plays_[last - first_].microseconds, rollbacksOf(last, last >= firstPredicted_)};
  dropBefore(tick);
}

void PlayLog::dropBefore(Tick tick) {
  for (; !plays_.empty() && first_ < tick; ++first_) {
    bytes_ -= plays_.front().size();
    plays_.pop_front();
  }
}

std::optional<Buffer> PlayLog::rollbacksOf(Tick tick, bool isPredicted) const {
  Buffer entry;
  if (isPredicted) entry.push_back(static_cast<std::uint8_t>(RollbackCode::Predicted));
  if (tick >= first_ && tick < end()) appendTo(entry, plays_[tick - first_].before);
  return entry.empty() ? std::nullopt : std::optional(std::move(entry));
}

void PlayLog::repeat(const std::function<void(Bytes body)>& write) const {
  ScratchBytes body;
  for (Tick tick = first_; tick < end(); ++tick) {
    const Play& play = plays_[tick - first_];
    beginPlayBlock(body, firstPredicted_, tick, play.joined, play.before);
    body.append(play.own);
    write(body.bytes());
  }
}

std::vector<TickBuffer> PlayLog::ticksFrom(Tick tick, SourceList& sources) const {
  std::vector<TickBuffer> ticks;
  for (; tick >= first_ && tick < end(); ++tick) {
    const Play& play = plays_[tick - first_];
    const DiscardedPlays::Step step = DiscardedPlays::decodePlay(play.own, tick);
    TickBuffer& buffer = ticks.emplace_back(TickRecord{.tick = tick, .joined = play.joined});
    buffer.microseconds = step.microseconds;
    buffer.rollbacks = rollbacksOf(tick, tick >= firstPredicted_);
    for (const std::string& name : play.joined) {
      if (sources.find(name)) malformed("a source joins twice");
      sources.add(name);
    }
    for (const auto& [name, payload] : step.commands) {
      const std::optional<SourceId> source = sources.find(name);
      if (!source) malformed("a command has no source");
      buffer.addCommand(*source, payload);
    }
  }
  return ticks;
}

}  // namespace replay
