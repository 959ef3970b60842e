#pragma once

// What socket.cpp needs beyond the calls that other systems have too.

#include "os/socket.h"
#include "os/windows/system.h"
// These have to follow <windows.h>.
#include <winsock2.h>
#include <ws2tcpip.h>

namespace replay::os {

struct SocketHandle {
  static constexpr int sendFlags = 0;
  static constexpr int stopSending = SD_SEND;
  /// Keeps another program from listening on the same port.
  static constexpr int listenerOption = SO_EXCLUSIVEADDRUSE;

  explicit SocketHandle(SOCKET opened) : socket(opened) {}
  SocketHandle(const SocketHandle&) = delete;
  SocketHandle& operator=(const SocketHandle&) = delete;
  ~SocketHandle() { ::closesocket(socket); }

  static void startUp() {
    WSADATA ignored{};
    ::WSAStartup(MAKEWORD(2, 2), &ignored);
  }
  /// Both return null if they fail.
  static SharedSocket create(int family) {
    return share(::WSASocketW(family, SOCK_STREAM, 0, nullptr, 0,
                              WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT));
  }
  [[nodiscard]] SharedSocket accept() const { return share(::accept(socket, nullptr, nullptr)); }

  static bool shouldTryAgain() { return ::WSAGetLastError() == WSAEWOULDBLOCK; }
  static std::string lastFailure() { return lookupFailure(::WSAGetLastError()); }
  static std::string lookupFailure(int fault) {
    switch (fault) {
      case WSAECONNREFUSED:
        return "Connection refused";
      case WSAEADDRINUSE:
        return "Address already in use";
      default:
        return std::system_category().message(fault);
    }
  }

  [[nodiscard]] SOCKET number() const { return socket; }
  void neverWait() const {
    ::WSAEventSelect(socket, handleOf(event), FD_READ | FD_WRITE | FD_CLOSE);
  }
  /// Windows gives up by itself, after about 20 seconds.
  void limitConnecting(int /*seconds*/) const {}

  /// The event tells only of changes, so it is set by hand if the socket is ready already.
  [[nodiscard]] Readiness readiness(bool toSend) const {
    WSANETWORKEVENTS ignored{};
    if (!toSend) ::WSAEnumNetworkEvents(socket, handleOf(event), &ignored);
    WSAPOLLFD wanted{socket, static_cast<short>(toSend ? POLLWRNORM : POLLRDNORM), 0};
    if (::WSAPoll(&wanted, 1, 0) != 0) ::SetEvent(handleOf(event));
    return {event.number()};
  }

  static SharedSocket share(SOCKET opened) {
    return opened == INVALID_SOCKET ? nullptr : std::make_shared<SocketHandle>(opened);
  }

  SOCKET socket;
  Descriptor event = own(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
};

}  // namespace replay::os
