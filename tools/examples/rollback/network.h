#pragma once

#include <map>
#include <random>
#include <vector>

#include "scramble.h"

/// A peer sends one to each other peer in every frame. It repeats recent inputs, in case of loss.
struct Packet {
  int from = 0;
  std::int64_t firstTick = 0;
  std::vector<Input> inputs;
  std::int64_t checkedTick = -1;  ///< The sender's last confirmed tick.
  std::uint64_t checksum = 0;
};

/// Delays packets, reorders them and loses some.
class Network {
 public:
  Network(std::uint64_t seed, unsigned mostDelay, unsigned percentLost)
      : random_(seed), mostDelay_(mostDelay), percentLost_(percentLost) {}

  void send(int to, const Packet& packet) {
    if (random_() % 100 < percentLost_) return;
    underWay_.at(to).emplace(frame_ + 1 + random_() % mostDelay_, packet);
  }
  std::vector<Packet> receive(int at) {
    std::vector<Packet> packets;
    for (auto& queue = underWay_.at(at); !queue.empty() && queue.begin()->first <= frame_;)
      packets.push_back(std::move(queue.extract(queue.begin()).mapped()));
    return packets;
  }
  void endFrame() { ++frame_; }

 private:
  std::mt19937_64 random_;
  unsigned mostDelay_;
  unsigned percentLost_;
  std::uint64_t frame_ = 0;
  std::array<std::multimap<std::uint64_t, Packet>, mostPlayers> underWay_;  // By when they arrive.
};
