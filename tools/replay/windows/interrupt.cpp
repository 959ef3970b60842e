#include "cli/interrupt.h"

#include <atomic>
#include <cstdio>

#include "os/windows/system.h"

namespace replay::cli {
namespace {

std::atomic<bool> received = false;
int alive = 0;

/// Runs on a thread of its own. Returning FALSE lets Windows end the program.
BOOL WINAPI noteInterrupt(DWORD event) {
  const bool isSecond = received.exchange(true);
  // When the window closes, the program ends as soon as this returns, or a few seconds later.
  if (event == CTRL_CLOSE_EVENT) ::Sleep(INFINITE);
  return isSecond ? FALSE : TRUE;
}

}  // namespace

Interrupt::Interrupt() {
  if (alive++ == 0) ::SetConsoleCtrlHandler(noteInterrupt, TRUE);
}

Interrupt::~Interrupt() {
  if (--alive == 0) ::SetConsoleCtrlHandler(noteInterrupt, FALSE);
}

bool Interrupt::wasAsked() { return received; }

// On Windows a write to a closed pipe only ever fails.
void Interrupt::surviveClosedPipes() {}

void Interrupt::passOn() {
  if (!received) return;
  std::fflush(stdout);
  ::ExitProcess(STATUS_CONTROL_C_EXIT);
}

}  // namespace replay::cli
