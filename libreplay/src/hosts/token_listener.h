#pragma once

#include <deque>
#include <optional>
#include <string>

#include "os/socket.h"

namespace replay {

/// A free port of the loopback address, on which one game may connect. Any local program can reach
/// the port, so the game proves itself with a random token that only it was told.
class TokenListener {
 public:
  /// Throws Error (Io).
  TokenListener();

  [[nodiscard]] std::uint16_t port() const { return listener_.address().port; }
  [[nodiscard]] const std::string& token() const { return token_; }

  /// The connection that has sent the token, if one has. It never waits.
  std::optional<os::Socket> poll();
  /// Whether anything has connected, with the token or without.
  [[nodiscard]] bool hadCallers() const { return hadCallers_; }

 private:
  struct Caller {
    os::Socket socket;
    std::string line;
  };
  enum class Proof { Pending, Right, Wrong };

  Proof readProof(Caller& caller) const;

  os::Listener listener_{os::Address()};
  std::string token_;
  std::deque<Caller> callers_;
  bool hadCallers_ = false;
};

}  // namespace replay
