// The game that people play, with a loop of its own: `lander FILE [SEED]`. Once a second of game
// time it reads a line: a throttle from 0 to 9, `dump GRAMS`, or nothing to carry on.

#include <replay/capnp.h>
#include <replay/recorder.h>

#include <cstdio>
#include <iostream>

#include "lander.h"

namespace {

bool beginsSecond(replay::Tick tick) { return tick.value % Lander::ticksPerSecond == 0; }

std::optional<replay::Buffer> readControls(replay::Tick tick) {
  std::string line;
  if (!beginsSecond(tick) || !std::getline(std::cin, line)) return std::nullopt;
  capnp::MallocMessageBuilder message;
  unsigned number = 0;
  if (std::sscanf(line.c_str(), " dump %u", &number) == 1) {
    message.initRoot<Control>().setDump(number);
  } else if (std::sscanf(line.c_str(), "%u", &number) == 1) {
    message.initRoot<Control>().setThrottle(std::min(number, 255U));
  } else {
    return std::nullopt;
  }
  return replay::encode(message);
}

void draw(const Lander& game, replay::Tick tick) {
  if (game.isFlying() && !beginsSecond(tick)) return;
  const Lander::State& craft = game.state();
  std::cout << "height " << craft.height / 1000 << " m, speed " << craft.speed / 1000
            << " m/s, fuel " << craft.fuel << " g\n";
  if (!game.isFlying())
    std::cout << (craft.phase == Craft::Phase::LANDED ? "Landed.\n" : "Crashed.\n");
}

/// False if the game could not be recorded in full.
bool play(const std::string& path, std::uint64_t seed) {
  // --- Recording from your own loop ---
  Lander game;  // A replay::Model: info, start, step and hash.
  game.start(seed, "");
  replay::Recorder recorder(path, {.model = game.info(), .seed = seed}, {.throwsOnFailure = false});
  const replay::SourceId pilot = recorder.source("pilot");
  while (game.isFlying()) {
    if (auto command = readControls(recorder.nextTick())) recorder.add(pilot, *command);
    recorder.step(game);  // Writes the tick's commands, steps the game, stores its hash.
    draw(game, recorder.nextTick());
  }
  recorder.finish(game);
  // If ticks were lost, the game has played on, unrecorded.
  if (const replay::Error* failure = recorder.failure()) std::cerr << failure->what() << '\n';
  // --- End ---
  return recorder.failure() == nullptr;
}

}  // namespace

int main(int count, char** arguments) try {
  if (count < 2) throw std::invalid_argument("usage: lander FILE [SEED]");
  return play(arguments[1], count > 2 ? std::stoull(arguments[2]) : 0) ? 0 : 2;
} catch (const std::exception& error) {
  std::cerr << "lander: " << error.what() << '\n';
  return 2;
}
