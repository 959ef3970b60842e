#include "container/rollbacks.h"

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

DiscardedPlays::Step readPlay(ByteCursor& entry, Tick tick) {
  DiscardedPlays::Step play{.tick = tick};
  if (const std::uint64_t length = entry.varint(UINT32_MAX)) play.microseconds = length - 1;
  for (auto count = entry.limited(limits::commandsPerTick, "2^21 commands in a tick"); count > 0;
       --count) {
    const std::string_view source = asText(entry.takeSized());
    play.commands.push_back(
        {source, entry.take(entry.limited(limits::payloadBytes, "16 MiB for a payload"))});
  }
  return play;
}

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
  if (entry.size() > 2 * limits::rollbackBytes)
    throw Error(ErrorCode::Limit, "a tick's rollbacks are past the limit of 128 MiB");
  DiscardedPlays plays;
  Tick next = tick;
  for (ByteCursor rest(entry); rest.left() > 0;) {
    const RollbackCode code{rest.byte()};
    if (code == RollbackCode::Play) {
      if (next - tick == limits::rollbackWindow)
        throw Error(ErrorCode::Limit, "a rollback is past the limit of 4,096 ticks");
      plays.steps.push_back(readPlay(rest, next));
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
  }
  if (next != tick) malformed("a rollback does not end at its tick");
  return plays;
}

DiscardedPlays::Step DiscardedPlays::decodePlay(Bytes entry, Tick tick) {
  ByteCursor rest(entry);
  if (RollbackCode{rest.byte()} != RollbackCode::Play) malformed("the block holds no play");
  Step play = readPlay(rest, tick);
  if (rest.left() > 0) malformed("more data follows a play");
  return play;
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
  return toBuffer(entry.bytes());
}

}  // namespace replay
