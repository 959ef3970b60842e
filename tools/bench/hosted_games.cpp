#include <fmt/format.h>
#include <libretro.h>

#include <array>
#include <stdexcept>

#include "bench/topics.h"
#include "colony/colony.h"
#include "hosts/libretro/emulator.h"
#include "hosts/plugin_model.h"
#include "hosts/process_model.h"
#include "os/file.h"
#include "os/paths.h"
#include "os/shared_library.h"

namespace replay::bench {
namespace {

constexpr const char* rom = "/usr/share/nes/efp.nes";

constexpr std::string_view trivialGame = R"(
import json, os, sys
for line in sys.stdin:
    request = json.loads(line)
    if request["op"] == "step":
        for tick, commands in enumerate(request["steps"], request["firstTick"]):
            state = (state * 69069 + 1 + len(commands)) & 0xffffffff
            os.write(1, b'{"tick":%d,"hash":"%08x"}\n' % (tick, state))
    elif request["op"] == "start":
        state = 0
        os.write(1, b'{"hash":"0"}\n')
    else:
        os.write(1, b'{"protocol":1,"name":"trivial"}\n' if request["op"] == "hello" else b'{}\n')
)";

/// Runs the two in turn, so that both meet the same load, and gives the median of a / b, less
/// what both spend on something else.
Cost medianRatio(int rounds, const std::function<void()>& a, const std::function<void()>& b,
                 Cost shared = {0, 0}) {
  std::vector<double> cpu;
  std::vector<double> wall;
  for (int round = 0; round < rounds; ++round) {
    const Cost first = costOf(a);
    const Cost second = costOf(b);
    cpu.push_back((first.cpu - shared.cpu) / (second.cpu - shared.cpu));
    wall.push_back((first.wall - shared.wall) / (second.wall - shared.wall));
  }
  return {.wall = median(wall), .cpu = median(cpu)};
}

void plugin(const Setting& setting) {
  runProgram(setting, fmt::format("record -o colony.rply --ticks {}", setting.scaled(40'000)));
  const std::string path = setting.scratch + "/colony.rply";
  const auto loaded = pluginFactory(COLONY_PLUGIN, {}).create();
  const auto builtIn = colony::factory().create();
  const Cost ratio = medianRatio(
      setting.repeats(21), [&] { mustVerify(path, *loaded); }, [&] { mustVerify(path, *builtIn); });
  report("verify the colony as a plug-in, times built in", ratio.cpu, "target: 1.05 or less");
}

void python(const Setting& setting) {
  const std::string script = setting.scratch + "/trivial.py";
  const std::string path = setting.scratch + "/trivial.rply";
  const std::int64_t ticks = setting.scaled(100'000);
  os::writeFile(script, trivialGame);
  runProgram(
      setting,
      fmt::format("record -o trivial.rply --model 'exec:python3 trivial.py' --ticks {}", ticks));
  const ProcessOptions batched{"trivial", {"/usr/bin/env", "python3", script}};
  ProcessOptions single = batched;
  single.batch = 1;
  // A child's processor time shows only once it has ended, so each run starts an interpreter.
  const Cost starting = costOf([&] { createProcessModel(batched); }, setting.repeats(5));
  const auto fast = [&] { mustVerify(path, *createProcessModel(batched)); };
  const auto slow = [&] { mustVerify(path, *createProcessModel(single)); };
  report("verify a trivial Python game",
         (costOf(fast).cpu - starting.cpu) / static_cast<double>(ticks) * 1e6, "us a tick");
  const Cost ratio = medianRatio(setting.repeats(7), slow, fast, starting);
  report("  times as fast as with a round trip a tick", ratio.cpu, "target: 5 or more");
  report("  the same by the wall clock", ratio.wall);
}

std::uint16_t padInFrame(std::int64_t frame) {
  return 1U << (RETRO_DEVICE_ID_JOYPAD_UP + frame / 20 % 4);
}

/// The least that a frontend can do: no hash, no file and no second process.
void runBareCore(const std::string& corePath, std::int64_t frames) {
  static std::uint16_t pad = 0;
  const os::SharedLibrary core(corePath);
#define CALL(function) core.find<decltype(function)>(#function)
  CALL(retro_set_environment)
  ([](unsigned request, void* data) {
    if (request != RETRO_ENVIRONMENT_GET_SYSTEM_DIRECTORY) {
      return request == RETRO_ENVIRONMENT_SET_PIXEL_FORMAT;
    }
    *static_cast<const char**>(data) = "/dev/null";
    return true;
  });
  CALL(retro_set_video_refresh)([](const void*, unsigned, unsigned, std::size_t) {});
  CALL(retro_set_audio_sample_batch)([](const std::int16_t*, std::size_t all) { return all; });
  CALL(retro_set_input_poll)([] {});
  CALL(retro_set_input_state)
  ([](unsigned port, unsigned, unsigned, unsigned id) -> std::int16_t {
    return port == 0 && id < 16 ? pad >> id & 1 : 0;
  });
  CALL(retro_init)();
  const std::string content = os::readFile(rom);
  const retro_game_info game{rom, content.data(), content.size(), nullptr};
  if (!CALL(retro_load_game)(&game)) throw std::runtime_error("Nestopia refuses the ROM");
  for (const unsigned port : {0, 1})
    CALL(retro_set_controller_port_device)(port, RETRO_DEVICE_JOYPAD);
  const auto run = CALL(retro_run);
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    pad = padInFrame(frame);
    run();
  }
  CALL(retro_unload_game)();
  CALL(retro_deinit)();
#undef CALL
}

void emulator(const Setting& setting) {
  if (!os::exists(rom)) return fmt::print("  Nestopia is left out: {} is not installed\n", rom);
  const std::int64_t frames = setting.scaled(3000);
  std::string script;
  for (std::int64_t frame = 0; frame < frames; ++frame) {
    constexpr std::array directions = {"up", "down", "left", "right"};
    script += fmt::format(R"({{"tick":{},"source":"p1","command":{{"pad":{{"{}":true}}}}}})"
                          "\n",
                          frame, directions[frame / 20 % 4]);
  }
  os::writeFile(setting.scratch + "/pad.jsonl", script);
  runProgram(
      setting,
      fmt::format("record -o nes.rply --script pad.jsonl --model libretro:nestopia --content {}",
                  rom));
  const ModelFactory factory = libretro::factory("nestopia", rom, setting.program, {});
  const Cost ratio = medianRatio(
      setting.repeats(7), [&] { mustVerify(setting.scratch + "/nes.rply", *factory.create()); },
      [&] { runBareCore(libretro::findCore("nestopia"), frames); });
  report("verify through Nestopia, times a bare loop", ratio.cpu, "target: 1.1 or less");
  report("  the same by the wall clock", ratio.wall);
}

}  // namespace

void hostedGames(const Setting& setting) {
  plugin(setting);
  python(setting);
  emulator(setting);
}

}  // namespace replay::bench
