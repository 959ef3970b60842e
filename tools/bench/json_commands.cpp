#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>

#include "bench/colony_play.h"
#include "bench/topics.h"
#include "os/paths.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay::bench {
namespace {

struct Costs {
  double bytes = 0;
  double writeSeconds = 0;
  double readSeconds = 0;
};

/// For each command.
Costs costsOf(const Setting& setting, const Header& header, std::span<const TickRecord> ticks) {
  const std::string path = setting.scratch + "/commands.rply";
  const double write = bestCpuSeconds(setting.repeats(7), [&] {
    Writer writer(path, header, {.overwrite = true});
    for (const TickRecord& record : ticks) writer.write(record);
    writer.finish({});
  });
  double commands = 0;
  const double read = bestCpuSeconds(setting.repeats(7), [&] {
    commands = 0;
    Reader reader(path);
    while (const TickRecord* record = reader.next())
      commands += static_cast<double>(record->commands.size());
  });
  return {static_cast<double>(os::sizeOf(path)) / commands, write / commands, read / commands};
}

Costs costsOfJson(const Setting& setting, Header header, std::vector<TickBuffer>& ticks) {
  header.model.commandSchema = Schema::json();
  std::vector<TickRecord> records;
  records.reserve(ticks.size());
  for (TickBuffer& tick : ticks) records.push_back(tick.record());
  return costsOf(setting, header, records);
}

void compareWithTyped(const Setting& setting) {
  const ColonyPlay play(setting.scaled(2'000'000));
  std::vector<TickBuffer> ticks;
  for (const TickRecord& record : play.ticks) {
    TickBuffer& tick = ticks.emplace_back();
    tick.reset(record.tick);
    for (const Command& command : record.commands)
      tick.addCommand(command.source,
                      asBytes(play.header.model.commandSchema.toJson(command.payload)));
  }
  const Costs typed = costsOf(setting, play.header, play.ticks);
  const Costs json = costsOfJson(setting, play.header, ticks);
  report("the colony's commands as JSON", json.bytes, "bytes a command");
  report("  times their size when typed", json.bytes / typed.bytes, "target: 1.25 or less");
  report("  writing, times as long as typed", json.writeSeconds / typed.writeSeconds);
  report("  reading, times as long as typed", json.readSeconds / typed.readSeconds);
}

/// Two axes of noise. `Number` is what the game has, and `Printed` what its JSON library takes.
template <typename Number, typename Printed>
void measureStick(const Setting& setting, std::string_view what, std::string_view remark) {
  std::mt19937_64 random(1);
  const auto axis = [&]() -> Printed {
    return static_cast<Number>(static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-63);
  };
  std::vector<TickBuffer> ticks(setting.scaled(200'000));
  for (std::int64_t tick = 0; tick < std::ssize(ticks); ++tick) {
    ticks[tick].reset({tick});
    const Printed x = axis();
    const Printed y = axis();
    ticks[tick].addCommand(0, asBytes(fmt::format(R"({{"type":"stick","x":{},"y":{}}})", x, y)));
  }
  report(what, costsOfJson(setting, {.model = {.name = "stick"}, .sources = {"p1"}}, ticks).bytes,
         remark);
}

/// Compares the commands that `commandAt` makes with the same bytes under a raw schema, which are
/// only copied and compressed.
template <typename Function>
void compareWithRaw(const Setting& setting, std::string_view what, std::string_view remark,
                    Function commandAt) {
  std::vector<TickBuffer> ticks(setting.scaled(100'000));
  std::vector<TickRecord> records;
  for (std::int64_t tick = 0; tick < std::ssize(ticks); ++tick) {
    ticks[tick].reset({tick});
    for (const SourceId source : {0, 1}) ticks[tick].addCommand(source, asBytes(commandAt(source)));
    records.push_back(ticks[tick].record());
  }
  const Header header{.model = {.name = "game"}, .sources = {"p1", "p2"}};
  const Costs raw = costsOf(setting, header, records);
  const Costs json = costsOfJson(setting, header, ticks);
  report(what, json.bytes, remark);
  report("  times their size as raw bytes", json.bytes / raw.bytes);
  report("  writing, times as long as raw bytes", json.writeSeconds / raw.writeSeconds);
  report("  reading, times as long as raw bytes", json.readSeconds / raw.readSeconds);
}

void measureCards(const Setting& setting) {
  std::mt19937_64 random(2);
  std::vector<std::string> ids(2000);
  for (std::string& id : ids) id = fmt::format(R"("{:08x}")", random() >> 32);
  const auto id = [&] { return ids[random() % ids.size()]; };
  compareWithRaw(setting, "a card game, with ids and lists", "bytes a command; target: 6 or less",
                 [&](SourceId) -> std::string {
                   const std::uint64_t kind = random() % 4;
                   if (kind == 0) return R"({"type":"end_turn"})";
                   std::string cards = id();
                   if (kind == 1) return R"({"type":"play","card":)" + cards + "}";
                   if (kind == 2)
                     return R"({"type":"attack","by":)" + cards + R"(,"on":)" + id() + "}";
                   for (auto more = random() % 4; more > 0; --more) cards += "," + id();
                   return R"({"type":"discard","cards":[)" + cards + "]}";
                 });
}

void measureShooter(const Setting& setting) {
  std::mt19937_64 random(3);
  struct Input {
    int yaw = 0;  // In hundredths of a degree.
    int pitch = 0;
    std::uint64_t keys = 0;
  };
  std::array<Input, 2> inputs;
  compareWithRaw(setting, "a shooter's input", "bytes a command", [&](SourceId source) {
    auto& [yaw, pitch, keys] = inputs.at(source);
    yaw = (yaw + 35'700 + static_cast<int>(random() % 601)) % 36'000;
    pitch = std::clamp(pitch + static_cast<int>(random() % 301) - 150, -8900, 8900);
    if (random() % 4 == 0) keys ^= 1U << random() % 8;
    const auto key = [held = keys](int number) { return (held >> number & 1) != 0; };
    const auto axis = [&](int number) { return (key(number) ? 1 : 0) - (key(number + 1) ? 1 : 0); };
    return fmt::format(R"({{"yaw":{},"pitch":{},"forward":{},"strafe":{},)"
                       R"("fire":{},"jump":{},"crouch":{},"sprint":{}}})",
                       yaw / 100.0, pitch / 100.0, axis(0), axis(2), key(4), key(5), key(6),
                       key(7));
  });
}

}  // namespace

void jsonCommands(const Setting& setting) {
  compareWithTyped(setting);
  measureCards(setting);
  measureShooter(setting);
  constexpr std::string_view target = "bytes a command; target: 10 or less";
  measureStick<float, double>(setting, "two float axes, printed as doubles", target);
  measureStick<float, float>(setting, "two float axes, printed as floats", target);
  measureStick<double, double>(setting, "two axes that use all of a double", "bytes a command");
}

}  // namespace replay::bench
