#include "edit/game_clock.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/parse_number.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::int64_t second = GameTime::period::den;

}  // namespace

std::optional<Tick> tickAtTime(GameTime time, RecordReader& reader) {
  const Header& header = reader.header();
  reader.seek(header.firstTick);
  const TickRecord* record = reader.next();
  std::optional<Tick> found = tickAtTime(time, header.model.tickRate);
  if (record != nullptr && record->microseconds) {
    GameClock clock(header);
    found = header.firstTick - 1;
    for (; record != nullptr && time.count() >= header.startMicroseconds; record = reader.next()) {
      clock.pass(*record);
      found = clock.now() > time ? record->tick : record->tick + 1;
      if (clock.now() > time) break;
    }
  }
  reader.seek(header.firstTick);
  return found;
}

std::optional<Tick> TickOrTime::tickIn(RecordReader& replay) const {
  if (!time) return tick;
  if (const auto found = tickAtTime(*time, replay)) return found;
  throw Error(ErrorCode::BadInput, replay.name(),
              "it has no tick rate, so a game time means nothing; give a tick");
}

std::int64_t TickOrTime::lengthInTicks(TickRate rate) const {
  if (!time || time->count() == 0) return tick.value_or(Tick()).value;
  if (const auto last = tickAtTime(*time - GameTime(1), rate)) return last->value + 1;
  throw Error(ErrorCode::BadInput,
              "the game has no tick rate, so a game time means nothing; give a number of ticks");
}

std::string formatGameTime(GameTime time) {
  const std::int64_t seconds = time.count() / second;
  std::string text = seconds < 3600 ? fmt::format("{}:{:02}", seconds / 60, seconds % 60)
                                    : fmt::format("{}:{:02}:{:02}", seconds / 3600,
                                                  seconds / 60 % 60, seconds % 60);
  const std::int64_t hundredths = time.count() % second / 10'000;
  return hundredths == 0 ? text : fmt::format("{}.{:02}", text, hundredths);
}

std::string formatTickTime(GameTime start, GameTime end) {
  const auto roundedUp = [&](GameTime unit) { return start + (unit - start % unit) % unit; };
  const GameTime hundredth(10'000);
  if (roundedUp(hundredth) < end || end <= start) return formatGameTime(roundedUp(hundredth));
  const bool needsMicroseconds = roundedUp(GameTime(1000)) >= end;
  const GameTime time = needsMicroseconds ? start : roundedUp(GameTime(1000));
  return formatGameTime(std::chrono::floor<std::chrono::seconds>(time)) +
         fmt::format(".{:06}", time.count() % second).substr(0, needsMicroseconds ? 7 : 4);
}

std::optional<GameTime> parseGameTime(std::string_view text) {
  std::string fraction;
  if (const std::size_t dot = text.find('.'); dot != std::string_view::npos) {
    fraction = text.substr(dot + 1);
    text = text.substr(0, dot);
  }
  fraction.resize(6, '0');
  const auto microseconds = parseDecimal<std::uint32_t>(fraction);
  const auto colons = std::ranges::count(text, ':');
  if (!microseconds || colons < 1 || colons > 2) return std::nullopt;
  std::int64_t seconds = 0;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(':', start), text.size());
    const auto part = parseDecimal<std::uint32_t>(text.substr(start, end - start));
    if (!part || *part >= (start == 0 ? 1'000'000U : 60U)) return std::nullopt;
    seconds = seconds * 60 + *part;
    start = end + 1;
  }
  return GameTime(seconds * second + *microseconds);
}

}  // namespace replay
