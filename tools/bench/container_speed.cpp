#include <stdexcept>

#include "bench/message_stream.h"
#include "bench/topics.h"
#include "colony.capnp.h"
#include "os/paths.h"
#include "replay/capnp.h"
#include "replay/reader.h"
#include "replay/writer.h"

namespace replay::bench {
namespace {

void writeReplay(const ColonyPlay& play, const std::string& path, Compression compression) {
  os::removeFile(path);
  Writer writer(path, play.header, {compression});
  for (const TickRecord& record : play.ticks) writer.write(record);
  writer.finish({});
}

template <typename Use>
std::uint64_t sumOverCommands(const std::string& path, Use use) {
  Reader reader(path);
  std::uint64_t total = 0;
  while (const TickRecord* record = reader.next()) {
    for (const Command& command : record->commands) total += use(command.payload);
  }
  return total;
}

}  // namespace

void containerSpeed(const Setting& setting) {
  const ColonyPlay play(setting.scaled(5'000'000));
  const auto commands = static_cast<double>(play.commands);
  const std::string ours = setting.scratch + "/play.rply";
  const std::string baseline = setting.scratch + "/play.zst";
  const auto seconds = [&](const std::function<void()>& run) {
    return bestCpuSeconds(setting.repeats(5), run);
  };

  const double write = seconds([&] { writeReplay(play, ours, Compression::Fast); });
  report("write", commands / write / 1e6, "million commands a second");
  report("  times as fast as the baseline",
         seconds([&] { writeMessageStream(play, baseline); }) / write);

  std::uint64_t bytes = 0;
  std::uint64_t baselineBytes = 0;
  const Tick end{std::ssize(play.ticks)};
  const double read =
      seconds([&] { bytes = sumOverCommands(ours, [](Bytes payload) { return payload.size(); }); });
  report("read", commands / read / 1e6, "million commands a second");
  report("  times as fast as the baseline",
         seconds([&] { baselineBytes = readMessageStream(baseline, end); }) / read);
  if (bytes != baselineBytes) throw std::runtime_error("the two files hold different payloads");

  const double typed = seconds([&] {
    bytes = sumOverCommands(ours, [](Bytes payload) {
      const Decoded<colony::schema::Command> command(payload);
      return command->isMove() ? command->getMove().getUnit() : 0;
    });
  });
  report("read into generated types", commands / typed / 1e6, "million commands a second");

  const Tick middle{end.value / 2};
  const double seek = seconds([&] {
    Reader reader(ours);
    reader.seek(middle);
    bytes = reader.next()->commands.size();
  });
  report("open, and seek to the middle", seek * 1e3, "ms");
  report("  times as fast as the baseline, which has no index",
         seconds([&] { readMessageStream(baseline, middle); }) / seek);

  const auto size = static_cast<double>(os::sizeOf(ours));
  report("size", size / commands, "bytes a command");
  report("  as a share of the baseline's", size / static_cast<double>(os::sizeOf(baseline)));
  const double writeMax = bestCpuSeconds(1, [&] { writeReplay(play, ours, Compression::Max); });
  report("size at --compression max", static_cast<double>(os::sizeOf(ours)) / commands,
         "bytes a command");
  report("write at --compression max", commands / writeMax / 1e6, "million commands a second");
}

}  // namespace replay::bench
