#include "cli/interrupt.h"

#include <array>
#include <csignal>
#include <cstdio>

namespace replay::cli {
namespace {

constexpr std::array signals = {SIGINT, SIGTERM, SIGHUP};
std::array<struct sigaction, signals.size()> earlierActions;
volatile std::sig_atomic_t received = 0;
int alive = 0;

}  // namespace

Interrupt::Interrupt() {
  if (alive++ > 0) return;
  struct sigaction action {};
  action.sa_handler = [](int signal) { received = signal; };
  for (std::size_t index = 0; index < signals.size(); ++index) {
    // A terminal that closes sends its signal twice: once itself, and once through the shell.
    action.sa_flags = signals[index] == SIGHUP ? SA_RESTART : SA_RESETHAND | SA_RESTART;
    ::sigaction(signals[index], nullptr, &earlierActions[index]);
    // `nohup` has asked for its signal to be ignored.
    if (earlierActions[index].sa_handler != SIG_IGN) ::sigaction(signals[index], &action, nullptr);
  }
}

Interrupt::~Interrupt() {
  if (--alive > 0) return;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    ::sigaction(signals[index], &earlierActions[index], nullptr);
  }
}

bool Interrupt::wasAsked() { return received != 0; }

void Interrupt::surviveClosedPipes() {
  // An empty handler, because the programs that this one starts would inherit SIG_IGN.
  std::signal(SIGPIPE, [](int /*signal*/) {});
}

void Interrupt::passOn() {
  if (received == 0) return;
  std::fflush(stdout);
  std::signal(received, SIG_DFL);
  std::raise(received);
}

}  // namespace replay::cli
