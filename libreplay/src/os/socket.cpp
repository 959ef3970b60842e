#include "os/socket.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <system_error>

#include "replay/error.h"

namespace replay::os {
namespace {

void enable(const Descriptor& socket, int level, int option) {
  const int on = 1;
  ::setsockopt(socket.number(), level, option, &on, sizeof on);
}

std::optional<std::size_t> countOf(ssize_t result) {
  if (result >= 0) return result;
  return errno == EAGAIN || errno == EINTR ? std::optional<std::size_t>(0) : std::nullopt;
}

/// A socket for the first of the host's addresses on which `use` succeeds.
template <typename Use>
Descriptor firstUsable(const Address& address, std::string_view action, std::string_view remedy,
                       Use use) {
  const auto failure = [&](std::string_view cause, std::string_view advice) {
    return Error(ErrorCode::Io,
                 fmt::format("tcp://{}: cannot {}: {}; {}", address.text(), action, cause, advice));
  };
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int fault =
      ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
  if (fault != 0) throw failure(::gai_strerror(fault), "check the host's name");
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);
  int error = 0;
  for (const addrinfo* each = found; each != nullptr; each = each->ai_next) {
    Descriptor socket(::socket(each->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (socket.number() >= 0 && use(socket, *each)) return socket;
    error = errno == EINPROGRESS ? ETIMEDOUT : errno;
  }
  throw failure(std::generic_category().message(error), remedy);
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
  const char* end = port.data() + port.size();
  const auto [stop, fault] = std::from_chars(port.data(), end, address.port);
  if (fault != std::errc() || stop != end || address.host.empty()) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("\"{}\" is no address; write HOST:PORT, with a port up to 65535", text));
  }
  return address;
}

std::string Address::text() const {
  return fmt::format("{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

Socket::Socket(Descriptor descriptor) : descriptor_(std::move(descriptor)) {
  enable(descriptor_, IPPROTO_TCP, TCP_NODELAY);
  enable(descriptor_, SOL_SOCKET, SO_KEEPALIVE);
}

std::optional<std::size_t> Socket::receive(std::span<std::uint8_t> buffer) {
  const ssize_t count = ::recv(descriptor_.number(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  return count == 0 ? std::nullopt : countOf(count);
}

std::optional<std::size_t> Socket::send(Bytes bytes) {
  return countOf(
      ::send(descriptor_.number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL));
}

void Socket::waitToReceive(std::chrono::milliseconds longest) {
  pollfd wanted{descriptor_.number(), POLLIN};
  ::poll(&wanted, 1, static_cast<int>(longest.count()));
}

bool Socket::hangUp() {
  ::shutdown(descriptor_.number(), SHUT_WR);
  std::array<std::uint8_t, std::size_t{1} << 16> unwanted;
  return !receive(unwanted);
}

Socket connectTo(const Address& address) {
  const auto connects = [](const Descriptor& socket, const addrinfo& to) {
    const timeval patience{.tv_sec = 10};
    ::setsockopt(socket.number(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    return ::connect(socket.number(), to.ai_addr, to.ai_addrlen) == 0;
  };
  return Socket(firstUsable(address, "connect", "check that it is being served there", connects));
}

Listener::Listener(const Address& address) : address_(address) {
  const auto listens = [](const Descriptor& socket, const addrinfo& on) {
    enable(socket, SOL_SOCKET, SO_REUSEADDR);
    return ::bind(socket.number(), on.ai_addr, on.ai_addrlen) == 0 &&
           ::listen(socket.number(), SOMAXCONN) == 0;
  };
  descriptor_ = firstUsable(address, "listen", "choose another port or address", listens);
  ::fcntl(descriptor_.number(), F_SETFL, O_NONBLOCK);
  // The port is in the same place for both families.
  sockaddr_in6 bound{};
  socklen_t size = sizeof bound;
  ::getsockname(descriptor_.number(), reinterpret_cast<sockaddr*>(&bound), &size);
  address_.port = ntohs(bound.sin6_port);
}

std::optional<Socket> Listener::accept() {
  Descriptor accepted(::accept4(descriptor_.number(), nullptr, nullptr, SOCK_CLOEXEC));
  if (accepted.number() < 0) return std::nullopt;
  return Socket(std::move(accepted));
}

}  // namespace replay::os
