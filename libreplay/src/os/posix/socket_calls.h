#pragma once

// What socket.cpp needs beyond the calls that Windows has too.

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>

#include "os/socket.h"

namespace replay::os {

struct SocketHandle {
  static constexpr int sendFlags = MSG_NOSIGNAL;
  static constexpr int stopSending = SHUT_WR;
  /// Lets a server start again at once on the port that it has just used.
  static constexpr int listenerOption = SO_REUSEADDR;

  static void startUp() {}
  /// Both return null if they fail.
  static SharedSocket create(int family) {
    return own(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  }
  [[nodiscard]] SharedSocket accept() const {
    return own(::accept4(number(), nullptr, nullptr, SOCK_CLOEXEC));
  }

  static bool shouldTryAgain() { return errno == EAGAIN || errno == EINTR; }
  static std::string lastFailure() {
    return std::generic_category().message(errno == EINPROGRESS ? ETIMEDOUT : errno);
  }
  static std::string lookupFailure(int fault) { return ::gai_strerror(fault); }

  [[nodiscard]] int number() const { return descriptor.number(); }
  void neverWait() const { ::fcntl(number(), F_SETFL, O_NONBLOCK); }
  void limitConnecting(int seconds) const {
    const timeval patience{.tv_sec = seconds};
    ::setsockopt(number(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  }
  [[nodiscard]] Readiness readiness(bool toSend) const { return {number(), toSend}; }

  static SharedSocket own(int number) {
    return number < 0 ? nullptr : std::make_shared<SocketHandle>(SocketHandle{Descriptor(number)});
  }

  Descriptor descriptor;
};

}  // namespace replay::os
