#pragma once

#include <fmt/format.h>

#include <random>

#include "fixtures/counter.h"

namespace replay::test {

/// One peer of a match of Counter. It predicts wrongly, rewinds and confirms at random.
class RollbackPeer {
 public:
  static constexpr std::int64_t window = 8;

  RollbackPeer(const std::string& path, unsigned seed, const RecorderOptions& options)
      : recorder(path, {.model = game.info(), .seed = 5}, options), random_(seed), seed_(seed) {
    game.start(5, "");
  }

  /// Plays the next tick. Its commands, attachments and length depend on `variant`, which is 0 for
  /// the true ones. Sources join late, and in another order if the tick is mispredicted.
  void play(unsigned variant = 0) {
    const std::int64_t tick = recorder.nextTick().value;
    std::mt19937 input(seed_ * 1'000'003 + tick * 101 + variant);
    saves_[tick] = game.save().value();
    variants_[tick] = variant;
    std::string commands;
    for (auto count = input() % 3; count > 0; --count) {
      const std::string source = fmt::format("p{}", input() % (2 + tick / 4));
      const std::string amount = std::to_string(static_cast<int>(input() % 12) - 2);
      recorder.add(source, asBytes(amount));
      commands += fmt::format(" {}:{}", source, amount);
    }
    log += fmt::format("play {}{}\n", tick, commands);
    recorder.step(game, 1000 + input() % 3);
    if (input() % 9 == 0) recorder.attach({"goal"});
    if (input() % 4 == 0) recorder.addHash("total", asBytes(std::to_string(game.total)));
  }

  void rewind(std::int64_t tick) {
    if (tick < recorder.nextTick().value) std::ignore = game.load(saves_.at(tick));
    recorder.rewind({tick});
    log += fmt::format("load {}\n", tick);
  }

  /// Plays until the ticks before `end` have all had their true commands.
  void playMatch(
      std::int64_t end, const std::function<void()>& afterPlay = [] {}) {
    for (std::int64_t known = recorder.nextTick().value; known < end;) {
      const std::int64_t next = recorder.nextTick().value;
      if (next > known && variants_[known] == 0) {
        if (random_() % 3 == 0) recorder.confirm({known});
        ++known;
        continue;
      }
      const bool mustGoBack = next == end || next - known >= window;
      if (next > known && (mustGoBack || random_() % 4 == 0))
        rewind(mustGoBack ? known
                          : known + static_cast<std::int64_t>(random_() % (next - known + 1)));
      play(random_() % 2 == 0 ? 0 : 1 + random_() % 3);
      afterPlay();
    }
  }

  Counter game;
  Recorder recorder;
  std::string log;  ///< Each play and load, in order.

 private:
  std::mt19937 random_;
  unsigned seed_;
  std::map<std::int64_t, Buffer> saves_;
  std::map<std::int64_t, unsigned> variants_;
};

}  // namespace replay::test
