#pragma once

#include <list>

#include "cli/arguments.h"
#include "cli/console.h"
#include "cli/recording/feed.h"
#include "cli/recording/peer_connection.h"
#include "core/json.h"

namespace replay::cli {

struct ListenChoice {
  struct Seat {
    std::string source;
    std::string token;  ///< Empty to have one made up.
  };

  std::optional<os::Address> address;
  std::vector<Seat> seats;

  void declare(Arguments& arguments);
};

/// Commands from players and bots over TCP, in the protocol of docs/watching.md. It has to be the
/// first feed, since it finds their rejections by position.
class ListenFeed final : public Feed {
 public:
  /// Says on `console` where it listens, and the tokens that it made up. Throws Error if it cannot
  /// listen, or if a seat is one of `takenSources`.
  ListenFeed(const ListenChoice& choice, Schema commandSchema,
             std::span<const std::string> takenSources, Console& console);

  [[nodiscard]] const os::Address& address() const { return listener_.address(); }

  void beforeTick(Recorder& recorder, std::optional<std::uint32_t>& microseconds) override;
  void afterTick(Recorder& recorder, const StepOutput& output) override;

 private:
  /// Held until the step is over, when it is known which commands were rejected.
  struct Answer {
    std::int64_t line = 0;
    std::string error;
    std::optional<std::size_t> command;  ///< Its position in the tick.
  };
  struct Peer {
    PeerConnection connection;
    const ListenChoice::Seat* seat = nullptr;
    std::vector<Answer> answers;
  };

  void acceptPeers();
  void takeLine(Peer& peer, const PeerConnection::Line& line, Recorder& recorder);
  [[nodiscard]] const ListenChoice::Seat& seatFor(const Json& line) const;

  os::Listener listener_;
  std::vector<ListenChoice::Seat> seats_;
  Schema schema_;
  JsonDocument document_;
  std::list<Peer> peers_;
  std::size_t commands_ = 0;
};

}  // namespace replay::cli
