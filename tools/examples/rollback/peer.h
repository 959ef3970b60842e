#pragma once

// Rollback netcode in the least form: a peer takes the others to repeat their last input, and plays
// again from the first tick at which that was wrong.

#include <replay/recorder.h>

#include <deque>
#include <tuple>

#include "network.h"

struct Match {
  int players = 4;
  std::int64_t ticks = 600;
  std::uint64_t seed = 0;
  std::string config;
  std::int64_t window = 8;  ///< How far a peer may run ahead of the inputs that it knows.

  /// Stands in for a person, who holds each direction for a while.
  [[nodiscard]] Input inputOf(int player, std::int64_t tick) const {
    std::minstd_rand hand(seed * 7919 + player * 104729 + (tick + player) / (3 + player) * 31);
    hand.discard(3);
    return {static_cast<int>(hand() % 3) - 1, static_cast<int>(hand() % 3) - 1, hand() % 16 == 0};
  }
};

class Peer {
 public:
  Peer(const Match& match, int player, const std::string& path, replay::RecorderOptions options)
      : recorder(path, {.model = game.info(), .seed = match.seed, .config = match.config},
                 (options.rollbackWindow = match.window, options)),
        match_(match),
        player_(player),
        inputs_(match.players) {
    game.start(match.seed, match.config);
  }

  void playFrame(Network& network) {
    const std::vector<Packet> packets = network.receive(player_);
    for (const Packet& packet : packets) takeInputs(packet);
    // --- Recording under rollback ---
    const std::int64_t next = recorder.nextTick().value;
    if (const std::int64_t wrong = firstWrongTick(); wrong < next) {
      std::ignore = game.load(plays_[wrong].save);
      recorder.rewind({wrong});  // What was recorded from this tick on is discarded.
      while (recorder.nextTick().value < next) playTick();
    }
    if (mayAdvance()) playTick();
    confirmed_ = std::min(knownTicks(), recorder.nextTick().value) - 1;
    recorder.confirm({confirmed_});  // These ticks will not be played again.
    for (const Packet& packet : packets) {
      if (disagrees(packet)) recorder.reportDesync({packet.checkedTick});
    }
    // --- End ---
    send(network);
  }

  [[nodiscard]] bool isDone() const { return confirmed_ + 1 == match_.ticks; }

  Scramble game;
  replay::Recorder recorder;
  std::int64_t plays = 0;
  bool sawDesync = false;

 private:
  struct Play {
    replay::Buffer save;  ///< The state before it.
    std::vector<Input> inputs;
    std::uint64_t checksum = 0;
  };

  void playTick() {
    const std::int64_t tick = recorder.nextTick().value;
    if (std::ssize(inputs_[player_]) == tick)
      inputs_[player_].push_back(match_.inputOf(player_, tick));
    plays_.resize(tick + 1);
    plays_[tick] = {game.save().value(), inputsAt(tick)};
    for (int player = 0; player < match_.players; ++player) {
      recorder.add("p" + std::to_string(player),
                   replay::asBytes(replay::toJson(plays_[tick].inputs[player])));
    }
    recorder.step(game);
    plays_[tick].checksum = game.hash();
    ++plays;
  }

  /// Each is the true one if that has arrived, and otherwise the last that has.
  [[nodiscard]] std::vector<Input> inputsAt(std::int64_t tick) const {
    std::vector<Input> inputs(match_.players);
    std::ranges::transform(inputs_, inputs.begin(), [&](const std::vector<Input>& known) {
      return known.empty() ? Input() : known[std::min(tick, std::ssize(known) - 1)];
    });
    return inputs;
  }
  [[nodiscard]] std::int64_t firstWrongTick() const {
    std::int64_t tick = confirmed_ + 1;
    while (tick < std::ssize(plays_) && plays_[tick].inputs == inputsAt(tick)) ++tick;
    return tick;
  }
  [[nodiscard]] std::int64_t knownTicks() const {
    return std::ssize(*std::ranges::min_element(inputs_, {}, &std::vector<Input>::size));
  }
  [[nodiscard]] bool mayAdvance() const {
    return std::ssize(plays_) < std::min(match_.ticks, knownTicks() + match_.window);
  }
  bool disagrees(const Packet& packet) {
    const bool differs = packet.checkedTick >= 0 && packet.checkedTick <= confirmed_ &&
                         plays_[packet.checkedTick].checksum != packet.checksum;
    sawDesync = sawDesync || differs;
    return differs;
  }

  void takeInputs(const Packet& packet) {
    std::vector<Input>& known = inputs_[packet.from];
    for (std::int64_t index = std::ssize(known) - packet.firstTick;
         index >= 0 && index < std::ssize(packet.inputs); ++index)
      known.push_back(packet.inputs[index]);
  }
  void send(Network& network) const {
    // No peer can lack an input that is more than two windows old.
    const std::vector<Input>& own = inputs_[player_];
    const std::int64_t first = std::max<std::int64_t>(std::ssize(own) - 2 * match_.window, 0);
    const Packet packet{player_,
                        first,
                        {own.begin() + first, own.end()},
                        confirmed_,
                        confirmed_ >= 0 ? plays_[confirmed_].checksum : 0};
    for (int other = 0; other < match_.players; ++other)
      if (other != player_) network.send(other, packet);
  }

  Match match_;
  int player_;
  std::vector<std::vector<Input>> inputs_;  // By player and tick, as far as they are known.
  std::vector<Play> plays_;                 // The last play of each tick.
  std::int64_t confirmed_ = -1;
};

/// Plays until every peer has confirmed every tick, and finishes their recordings.
inline void playMatch(std::deque<Peer>& peers, Network& network) {
  for (; !std::ranges::all_of(peers, &Peer::isDone); network.endFrame())
    for (Peer& peer : peers) peer.playFrame(network);
  for (Peer& peer : peers) peer.recorder.finish(peer.game);
}
