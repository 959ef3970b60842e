#pragma once

#include <array>
#include <csignal>
#include <string_view>
#include <utility>

namespace replay::os {

/// Ctrl-C, a request to end, and a closed terminal.
constexpr std::array interrupts = {SIGINT, SIGTERM, SIGHUP};

inline sigset_t interruptSet() {
  sigset_t set;
  ::sigemptyset(&set);
  for (const int signal : interrupts) ::sigaddset(&set, signal);
  return set;
}

/// Empty for a rare one.
inline std::string_view nameOfSignal(int signal) {
  constexpr auto names = std::to_array<std::pair<int, std::string_view>>({{SIGABRT, "SIGABRT"},
                                                                          {SIGBUS, "SIGBUS"},
                                                                          {SIGFPE, "SIGFPE"},
                                                                          {SIGILL, "SIGILL"},
                                                                          {SIGKILL, "SIGKILL"},
                                                                          {SIGPIPE, "SIGPIPE"},
                                                                          {SIGSEGV, "SIGSEGV"},
                                                                          {SIGTERM, "SIGTERM"},
                                                                          {SIGTRAP, "SIGTRAP"}});
  for (const auto& [number, name] : names) {
    if (number == signal) return name;
  }
  return "";
}

}  // namespace replay::os
