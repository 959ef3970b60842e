#pragma once

#include "os/socket.h"

namespace replay {

/// A connection that carries lines both ways, in bounded memory and without ever waiting.
class PeerConnection {
 public:
  static constexpr std::size_t longestLine = std::size_t{1} << 16;

  struct Line {
    std::int64_t number = 0;
    std::optional<std::string> text;  ///< Unset if the line was too long.
  };

  explicit PeerConnection(os::Socket socket) : socket_(std::move(socket)) {}

  /// Returns nothing until a whole line has arrived.
  std::optional<Line> nextLine();
  /// Drops `line` if the peer has left too many unread.
  void reply(std::string_view line);
  /// Takes no more lines.
  void dismiss();
  /// Sends what it can. Returns false once both sides are done and the socket is closed.
  bool flush();

 private:
  os::Socket socket_;
  std::string received_;
  std::string unsent_;
  std::int64_t lines_ = 0;
  bool isOverlong_ = false;
  bool hasEnded_ = false;
};

}  // namespace replay
