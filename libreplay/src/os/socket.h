#pragma once

// TCP. Only connectTo() and waitToReceive() ever wait.

#include <chrono>
#include <optional>

#include "os/pipe.h"

namespace replay::os {

struct Address {
  std::string host = "127.0.0.1";
  std::uint16_t port = 0;

  /// `HOST:PORT`, `[IPv6]:PORT`, or a port of the loopback address. Throws Error (BadInput).
  static Address parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

/// A socket of the system's, which is closed with the last copy of this.
struct SocketHandle;
using SharedSocket = std::shared_ptr<SocketHandle>;

class Socket {
 public:
  explicit Socket(SharedSocket handle);

  /// How much of `buffer` was filled; nothing once the peer has finished sending, or is gone.
  std::optional<std::size_t> receive(std::span<std::uint8_t> buffer);
  /// How much of `bytes` was taken; nothing if the peer is gone.
  std::optional<std::size_t> send(Bytes bytes);
  void waitToReceive(std::chrono::milliseconds longest);
  Readiness readyToReceive();
  Readiness readyToSend();
  /// Says that no more will be sent, and discards what arrives. True once the peer has hung up:
  /// closing any earlier could reset the connection, and lose what it has yet to read.
  bool hangUp();

 private:
  SharedSocket handle_;
};

/// Throws Error (Io).
Socket connectTo(const Address& address);

class Listener {
 public:
  /// Port 0 is any that is free. Throws Error (Io).
  explicit Listener(const Address& address);

  [[nodiscard]] const Address& address() const { return address_; }
  /// Nothing if nobody is waiting.
  std::optional<Socket> accept();

 private:
  Address address_;
  SharedSocket handle_;
};

}  // namespace replay::os
