#include "spectate/server.h"

#include <list>
#include <thread>

#include "spectate/relay.h"

namespace replay::spectate {
namespace {

using namespace std::chrono_literals;

/// Stays under the usual limit of 1,024 open files.
constexpr std::size_t mostSpectators = 1000;

class Spectator {
 public:
  enum class Turn { Idle, Busy, Gone };

  Spectator(os::Socket socket, Clock::time_point now)
      : socket_(std::move(socket)), lastServed_(now) {}

  /// Sends at most one piece, so that a spectator who is catching up does not delay the others.
  Turn takeTurn(Broadcast& broadcast, Clock::time_point now) {
    const Bytes pending = relay_.pending(broadcast);
    if (pending.empty()) {
      if (relay_.isDone(broadcast)) return socket_.hangUp() ? Turn::Gone : Turn::Idle;
      lastServed_ = now;
      return Turn::Idle;
    }
    const std::optional<std::size_t> sent = socket_.send(pending);
    if (!sent) return Turn::Gone;
    if (*sent == 0) return Turn::Idle;
    relay_.consume(*sent);
    lastServed_ = now;
    return Turn::Busy;
  }

  [[nodiscard]] bool isStalled(Clock::time_point now) const { return now - lastServed_ > 30s; }

 private:
  os::Socket socket_;
  Relay relay_;
  Clock::time_point lastServed_;
};

}  // namespace

void serve(Broadcast& broadcast, const Admit& admit, const std::function<bool()>& goOn) {
  std::list<Spectator> spectators;
  while (goOn()) {
    const Clock::time_point now = Clock::now();
    if (spectators.size() == mostSpectators) {
      spectators.remove_if([&](const Spectator& each) { return each.isStalled(now); });
    }
    while (spectators.size() < mostSpectators) {
      std::optional<os::Socket> socket = admit();
      if (!socket) break;
      spectators.emplace_back(std::move(*socket), now);
    }
    broadcast.update(Clock::now());
    bool isBusy = false;
    spectators.remove_if([&](Spectator& each) {
      const Spectator::Turn turn = each.takeTurn(broadcast, now);
      isBusy = isBusy || turn == Spectator::Turn::Busy;
      return turn == Spectator::Turn::Gone;
    });
    // The file must be polled this often anyway, so a sleep does as well as waiting on the sockets.
    if (!isBusy) std::this_thread::sleep_for(10ms);
  }
}

}  // namespace replay::spectate
