// Plays a match over a simulated network: `scramble PEERS [SEED [CONFIG]]`. The peers write
// p0.rply, p1.rply and so on.

#include <iostream>

#include "peer.h"

int main(int count, char** arguments) try {
  const Match match{.players = count > 1 ? std::stoi(arguments[1]) : 0,
                    .seed = count > 2 ? std::stoull(arguments[2]) : 0,
                    .config = count > 3 ? arguments[3] : ""};
  if (match.players < 2 || match.players > mostPlayers)
    throw std::invalid_argument("usage: scramble PEERS [SEED [CONFIG]], with 2 to 8 peers");
  // The files get states only if the peers' checksums differ.
  const replay::RecorderOptions options{.history = false, .recentStateTicks = 180};
  std::deque<Peer> peers;
  for (int player = 0; player < match.players; ++player)
    peers.emplace_back(match, player, "p" + std::to_string(player) + ".rply", options);
  Network network(match.seed, 6, 10);
  playMatch(peers, network);
  for (int player = 0; player < match.players; ++player) {
    const Peer& peer = peers[player];
    std::cout << "p" << player << ": " << match.ticks << " ticks in " << peer.plays << " plays"
              << (peer.sawDesync ? ", and a desync\n" : "\n");
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "scramble: " << error.what() << '\n';
  return 2;
}
