#include <fmt/format.h>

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

}  // namespace

void jsonCommands(const Setting& setting) {
  compareWithTyped(setting);
  constexpr std::string_view target = "bytes a command; target: 10 or less";
  measureStick<float, double>(setting, "two float axes, printed as doubles", target);
  measureStick<float, float>(setting, "two float axes, printed as floats", target);
  measureStick<double, double>(setting, "two axes that use all of a double", "bytes a command");
}

}  // namespace replay::bench
