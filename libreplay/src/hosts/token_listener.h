#pragma once

#include <deque>
#include <optional>
#include <string>

#include "os/socket.h"

namespace replay {

/// A secret of 128 random bits, in hexadecimal.
std::string newToken();
/// Returns a token that a user chose. Throws Error (BadInput) unless it can end an address.
std::string checkedToken(const std::string& text);
/// Takes as long wherever the two differ, so that a token cannot be found piece by piece.
bool isToken(std::string_view given, std::string_view token);

/// A port that admits only callers whose first line is {"token":"…"}. Any local account can reach a
/// port, so a caller proves with the token that it was asked to come.
class TokenListener {
 public:
  /// By default it takes a free port of the loopback address. Throws Error (Io).
  explicit TokenListener(const os::Address& address = {}, std::string token = newToken())
      : listener_(address), token_(std::move(token)) {}

  [[nodiscard]] const os::Address& address() const { return listener_.address(); }
  [[nodiscard]] std::uint16_t port() const { return address().port; }
  [[nodiscard]] const std::string& token() const { return token_; }

  /// A connection that has sent the token, if one has. It never waits.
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

  os::Listener listener_;
  std::string token_;
  std::deque<Caller> callers_;
  bool hadCallers_ = false;
};

}  // namespace replay
