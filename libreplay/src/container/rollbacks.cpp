#include "container/rollbacks.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "container/varint.h"
#include "core/limits.h"

namespace replay {
namespace {

void appendCode(ScratchBytes& entry, RollbackCode code) {
  entry.append(static_cast<std::uint8_t>(code));
}

void beginPlay(ScratchBytes& entry, std::optional<std::uint32_t> microseconds,
               std::size_t commands) {
  appendCode(entry, RollbackCode::Play);
  appendVarint(entry, microseconds ? *microseconds + std::uint64_t{1} : 0);
  appendVarint(entry, commands);
}

void appendCommand(ScratchBytes& entry, std::string_view source, Bytes payload) {
  appendSized(entry, asBytes(source));
  appendSized(entry, payload);
}

/// Reads a play after its code. Its commands go to `add`, with the play.
DiscardedPlays::Step readPlay(ByteCursor& entry, Tick tick, auto add) {
  DiscardedPlays::Step play{.tick = tick};
  if (const std::uint64_t length = entry.varint(UINT32_MAX)) play.microseconds = length - 1;
  for (auto count = entry.limited(limits::commandsPerTick, "2^21 commands in a tick"); count > 0;
       --count) {
    const std::string_view source = asText(entry.takeSized());
    add(play, DiscardedPlays::NamedCommand{
                  source, entry.take(entry.limited(limits::payloadBytes, "16 MiB for a payload"))});
  }
  return play;
}

DiscardedPlays::Step readOnlyPlay(Bytes entry, Tick tick, auto add) {
  ByteCursor rest(entry);
  if (RollbackCode{rest.byte()} != RollbackCode::Play) malformed("the block holds no play");
  DiscardedPlays::Step play = readPlay(rest, tick, add);
  if (rest.left() > 0) malformed("more data follows a play");
  return play;
}

constexpr auto addToPlay = [](DiscardedPlays::Step& play, DiscardedPlays::NamedCommand command) {
  play.commands.push_back(command);
};

}  // namespace

void appendPlay(ScratchBytes& entry, const TickRecord& tick, std::span<const std::string> sources) {
  beginPlay(entry, tick.microseconds, tick.commands.size());
  for (const Command& command : tick.commands)
    appendCommand(entry, sources[command.source], command.payload);
}

void appendLoad(ScratchBytes& entry, std::int64_t ticksBack) {
  appendCode(entry, RollbackCode::Load);
  appendVarint(entry, ticksBack);
}

DiscardedPlays DiscardedPlays::decode(Bytes entry, Tick tick) {
  DiscardedPlays plays;
  std::size_t items = 0;
  Tick next = tick;
  for (ByteCursor rest(entry); rest.left() > 0;) {
    const RollbackCode code{rest.byte()};
    if (code == RollbackCode::Play) {
      if (next - tick == limits::rollbackWindow)
        throw Error(ErrorCode::Limit, "a rollback is past the limit of 4,096 ticks");
      plays.steps.push_back(readPlay(rest, next, addToPlay));
      items += plays.steps.back().commands.size();
      ++next;
    } else if (code == RollbackCode::Load) {
      next = next - static_cast<std::int64_t>(rest.varint(next - tick));
      plays.steps.push_back({true, next});
    } else if (code == RollbackCode::Omitted) {
      plays.lacksSteps = true;
    } else if (code == RollbackCode::Predicted && rest.left() + 1 == entry.size()) {
      plays.isPredicted = true;
    } else {
      malformed("a rollback has a step of an unknown kind");
    }
    // Two bytes make a step, so the size alone would let a small file fill the memory.
    if (!fits(entry.size() - (plays.isPredicted ? 1 : 0), items + plays.steps.size())) {
      throw Error(ErrorCode::Limit,
                  "a tick's rollbacks are past the limit of 64 MiB, or of 2^22 steps and commands");
    }
  }
  if (next != tick) malformed("a rollback does not end at its tick");
  return plays;
}

DiscardedPlays::Step DiscardedPlays::decodePlay(Bytes entry, Tick tick) {
  return readOnlyPlay(entry, tick, addToPlay);
}

DiscardedPlays::Step DiscardedPlays::skimPlay(Bytes entry, std::size_t& commands) {
  return readOnlyPlay(entry, {}, [&](Step& /*play*/, NamedCommand /*command*/) { ++commands; });
}

std::size_t DiscardedPlays::items() const {
  std::size_t count = steps.size();
  for (const Step& step : steps) count += step.commands.size();
  return count;
}

bool DiscardedPlays::fits(std::size_t bytes, std::size_t items) {
  return bytes <= limits::rollbackBytes && items <= limits::commandsPerChunk;
}

Buffer DiscardedPlays::encode(Tick tick) const {
  ScratchBytes entry;
  if (isPredicted) appendCode(entry, RollbackCode::Predicted);
  if (lacksSteps) appendCode(entry, RollbackCode::Omitted);
  Tick next = tick;
  for (const Step& step : steps) {
    step.isLoad ? appendLoad(entry, next - step.tick)
                : beginPlay(entry, step.microseconds, step.commands.size());
    for (const auto& [source, payload] : step.commands) appendCommand(entry, source, payload);
    next = step.isLoad ? step.tick : next + 1;
  }
  if (fits(entry.size() - (isPredicted ? 1 : 0), items())) return toBuffer(entry.bytes());
  return DiscardedPlays{.isPredicted = isPredicted, .lacksSteps = true}.encode(tick);
}

void markPredicted(std::optional<Buffer>& entry, bool isPredicted) {
  if (replay::isPredicted({.rollbacks = entry}) == isPredicted) return;
  Buffer bytes = std::move(entry).value_or(Buffer());
  isPredicted ? bytes.insert(bytes.begin(), static_cast<std::uint8_t>(RollbackCode::Predicted))
              : bytes.erase(bytes.begin());
  entry = bytes.empty() ? std::nullopt : std::optional(std::move(bytes));
}

std::string describePredicted(Tick first) {
  return "from tick " + std::to_string(first.value) +
         " on, its commands were only predicted, and never confirmed";
}

Buffer filterDiscarded(Bytes entry, Tick tick,
                       const std::function<bool(DiscardedCommand&)>& keeps) {
  DiscardedPlays plays = DiscardedPlays::decode(entry, tick);
  std::deque<DiscardedCommand> kept;
  for (DiscardedPlays::Step& step : plays.steps) {
    for (const auto& [source, payload] : std::exchange(step.commands, {})) {
      DiscardedCommand command{step.tick, std::string(source), toBuffer(payload)};
      if (!keeps(command)) continue;
      kept.push_back(std::move(command));
      step.commands.push_back({kept.back().source, kept.back().payload});
    }
  }
  return plays.encode(tick);
}

void forEachDiscarded(const TickRecord& tick,
                      const std::function<void(const DiscardedCommand&)>& visit) {
  if (!tick.rollbacks) return;
  const DiscardedPlays plays = DiscardedPlays::decode(*tick.rollbacks, tick.tick);
  for (const DiscardedPlays::Step& step : plays.steps) {
    for (const auto& [source, payload] : step.commands)
      visit({step.tick, std::string(source), toBuffer(payload)});
  }
}

void RollbackCounts::add(const TickRecord& tick) {
  if (!tick.rollbacks) return;
  const DiscardedPlays entry = DiscardedPlays::decode(*tick.rollbacks, tick.tick);
  ticksLackingSteps += entry.lacksSteps ? 1 : 0;
  Tick next = tick.tick;
  for (const DiscardedPlays::Step& step : entry.steps) {
    ++(step.isLoad ? loads : plays);
    deepest = std::max(deepest, next - step.tick);
    next = step.isLoad ? step.tick : next + 1;
  }
}

}  // namespace replay
