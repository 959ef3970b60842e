#include <capnp/compat/json.h>

#include "bench/colony_play.h"
#include "bench/topics.h"
#include "colony.capnp.h"
#include "convert/formats.h"
#include "os/memory_io.h"
#include "replay/capnp.h"

namespace replay::bench {

// JsonCodec is given the payloads alone, while ours also does each line's tick and source.
void textSpeed(const Setting& setting) {
  using ColonyCommand = colony::schema::Command;
  const ColonyPlay play(setting.scaled(500'000));
  const auto commands = static_cast<double>(play.commands);
  const auto seconds = [&](const std::function<void()>& run) {
    return bestCpuSeconds(setting.repeats(3), run);
  };

  Buffer text;
  const double write = seconds([&] {
    text.clear();
    const auto writer = formatNamed("jsonl").write(
        std::make_unique<MemoryOutput>(text), play.header, {.tickCount = std::ssize(play.ticks)});
    for (const TickRecord& record : play.ticks) writer->write(record);
    writer->finish({});
  });
  const double read = seconds([&] {
    const auto reader = openReplay(std::make_unique<MemoryInput>(text), {});
    while (reader->next() != nullptr) {
    }
  });

  const capnp::JsonCodec codec;
  std::vector<kj::String> lines;
  const double codecWrite = seconds([&] {
    lines.clear();
    for (const TickRecord& record : play.ticks) {
      for (const Command& command : record.commands) {
        lines.push_back(codec.encode(*Decoded<ColonyCommand>(command.payload)));
      }
    }
  });
  const double codecRead = seconds([&] {
    capnp::word scratch[256] = {};
    for (const kj::String& line : lines) {
      capnp::MallocMessageBuilder message(scratch);
      codec.decode(line, message.initRoot<ColonyCommand>());
    }
  });

  report("write the text form", commands / write / 1e6, "million commands a second");
  report("  times as fast as JsonCodec", codecWrite / write, "target: 4");
  report("read the text form", commands / read / 1e6, "million commands a second");
  report("  times as fast as JsonCodec", codecRead / read, "target: 4");
}

}  // namespace replay::bench
