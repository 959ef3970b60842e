#include "os/socket.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/parse_number.h"

#ifdef _WIN32
#include "os/windows/socket_calls.h"
#else
#include "os/posix/socket_calls.h"
#endif

namespace replay::os {
namespace {

void enable(const SocketHandle& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.number(), level, option, reinterpret_cast<const char*>(&on), sizeof on);
}

/// Windows counts the bytes of one call in an int.
int sizeForOneCall(std::size_t size) {
  return static_cast<int>(std::min<std::size_t>(size, 1 << 20));
}

std::optional<std::size_t> countOf(std::ptrdiff_t result) {
  if (result >= 0) return result;
  return SocketHandle::shouldTryAgain() ? std::optional<std::size_t>(0) : std::nullopt;
}

/// A socket for the first of the host's addresses on which `use` succeeds.
template <typename Use>
SharedSocket firstUsable(const Address& address, std::string_view action, std::string_view remedy,
                         Use use) {
  const auto failure = [&](std::string_view cause, std::string_view advice) {
    return Error(ErrorCode::Io,
                 fmt::format("tcp://{}: cannot {}: {}; {}", address.text(), action, cause, advice));
  };
  SocketHandle::startUp();
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int fault =
      ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
  if (fault != 0) throw failure(SocketHandle::lookupFailure(fault), "check the host's name");
  const std::shared_ptr<addrinfo> owner(found, ::freeaddrinfo);
  std::string cause;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    SharedSocket socket = SocketHandle::create(each->ai_family);
    if (socket && use(*socket, each->ai_addr, static_cast<socklen_t>(each->ai_addrlen)))
      return socket;
    cause = SocketHandle::lastFailure();
  }
  throw failure(cause, remedy);
}

}  // namespace

Address Address::parse(std::string_view text) {
  Address address;
  std::string_view port = text;
  if (const std::size_t colon = text.rfind(':'); colon != std::string_view::npos) {
    std::string_view host = text.substr(0, colon);
    if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
    address.host = host;
    port.remove_prefix(colon + 1);
  }
  const std::optional<std::uint16_t> number = parseDecimal<std::uint16_t>(port);
  if (!number || address.host.empty()) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("\"{}\" is no address; write HOST:PORT, with a port up to 65535", text));
  }
  address.port = *number;
  return address;
}

std::string Address::text() const {
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

Socket::Socket(SharedSocket handle) : handle_(std::move(handle)) {
  enable(*handle_, IPPROTO_TCP, TCP_NODELAY);
  enable(*handle_, SOL_SOCKET, SO_KEEPALIVE);
  handle_->neverWait();
}

std::optional<std::size_t> Socket::receive(std::span<std::uint8_t> buffer) {
  const auto count = ::recv(handle_->number(), reinterpret_cast<char*>(buffer.data()),
                            sizeForOneCall(buffer.size()), 0);
  return count == 0 ? std::nullopt : countOf(count);
}

std::optional<std::size_t> Socket::send(Bytes bytes) {
  return countOf(::send(handle_->number(), asText(bytes).data(), sizeForOneCall(bytes.size()),
                        SocketHandle::sendFlags));
}

Readiness Socket::readyToReceive() { return handle_->readiness(false); }
Readiness Socket::readyToSend() { return handle_->readiness(true); }

void Socket::waitToReceive(std::chrono::milliseconds longest) {
  waitForAny(std::array{readyToReceive()}, longest);
}

bool Socket::hangUp() {
  ::shutdown(handle_->number(), SocketHandle::stopSending);
  std::array<std::uint8_t, std::size_t{1} << 16> unwanted;
  return !receive(unwanted);
}

Socket connectTo(const Address& address) {
  const auto connects = [](const SocketHandle& socket, const sockaddr* to, socklen_t size) {
    socket.limitConnecting(10);
    return ::connect(socket.number(), to, size) == 0;
  };
  return Socket(firstUsable(address, "connect", "check that it is being served there", connects));
}

Listener::Listener(const Address& address) : address_(address) {
  const auto listens = [](const SocketHandle& socket, const sockaddr* on, socklen_t size) {
    enable(socket, SOL_SOCKET, SocketHandle::listenerOption);
    return ::bind(socket.number(), on, size) == 0 && ::listen(socket.number(), SOMAXCONN) == 0;
  };
  handle_ = firstUsable(address, "listen", "choose another port or address", listens);
  handle_->neverWait();
  // The port is in the same place for both families.
  sockaddr_in6 bound{};
  socklen_t size = sizeof bound;
  ::getsockname(handle_->number(), reinterpret_cast<sockaddr*>(&bound), &size);
  address_.port = ntohs(bound.sin6_port);
}

std::optional<Socket> Listener::accept() {
  SharedSocket accepted = handle_->accept();
  if (!accepted) return std::nullopt;
  return Socket(std::move(accepted));
}

}  // namespace replay::os
