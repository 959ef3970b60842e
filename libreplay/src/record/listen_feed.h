#pragma once

#include <list>

#include "core/json.h"
#include "record/loop.h"
#include "record/peer_connection.h"

namespace replay {

struct ListenOptions {
  struct Seat {
    std::string source;
    std::string token;  ///< Empty to have one made up.
  };

  std::optional<os::Address> address;
  std::vector<Seat> seats;  ///< By default there is one, `p1`.

  /// Takes NAME or NAME=TOKEN. Throws Error (BadInput) if either is empty or taken.
  void addSeat(const std::string& text);
};

/// Commands from players and bots over TCP, in the protocol of docs/watching.md.
class ListenFeed final : public Feed {
 public:
  /// Tells `note` where it listens, and the tokens that it made up. Throws Error if it cannot
  /// listen, or if a seat is one of `takenSources`.
  ListenFeed(const ListenOptions& options, Schema commandSchema,
             std::span<const std::string> takenSources,
             const std::function<void(const Message&)>& note);

  [[nodiscard]] const os::Address& address() const { return listener_.address(); }

  void beforeTick(NextTick& next) override;
  void afterTick(Recorder& recorder, const StepOutput& output) override;

 private:
  /// The answer to a line. It is held until the step is over, when it is known which commands were
  /// rejected.
  struct Answer {
    std::int64_t line = 0;
    std::string error;
    std::optional<std::size_t> command;  ///< Its position in the tick.
  };
  struct Peer {
    PeerConnection connection;
    const ListenOptions::Seat* seat = nullptr;
    std::vector<Answer> answers;
  };

  void acceptPeers();
  void takeLine(Peer& peer, const PeerConnection::Line& line, NextTick& next);
  [[nodiscard]] const ListenOptions::Seat& seatFor(const Json& line) const;

  os::Listener listener_;
  std::vector<ListenOptions::Seat> seats_;
  Schema schema_;
  JsonDocument document_;
  std::list<Peer> peers_;
};

}  // namespace replay
