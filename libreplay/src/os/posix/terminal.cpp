#include "os/posix/terminal.h"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <thread>

#include "os/pipe.h"
#include "os/posix/files.h"

namespace replay::os {
namespace {

// A signal handler can reach nothing but a static.
volatile std::sig_atomic_t wasCtrlCPressed = 0;

}  // namespace

CtrlCCatcher::CtrlCCatcher() {
  wasCtrlCPressed = 0;
  // A handler, because the programs that this one starts would inherit SIG_IGN.
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    if (signal == SIGINT) wasCtrlCPressed = 1;
  };
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, &earlierInterrupt_);
  ::sigaction(SIGQUIT, &action, &earlierQuit_);
}

CtrlCCatcher::~CtrlCCatcher() {
  ::sigaction(SIGINT, &earlierInterrupt_, nullptr);
  ::sigaction(SIGQUIT, &earlierQuit_, nullptr);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs a living catcher.
void CtrlCCatcher::passOnTo(std::int64_t process) const {
  if (wasCtrlCPressed == 0) return;
  wasCtrlCPressed = 0;
  ::kill(static_cast<pid_t>(process), SIGINT);
}

ForegroundProgram::ForegroundProgram(const std::string& shellCommand) {
  if (termios settings{}; ::tcgetattr(STDIN_FILENO, &settings) == 0) settings_ = settings;
  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ < 0) failWithErrno("a process for the debugger", "start it");
  if (id_ > 0) return;
  ::signal(SIGTERM, SIG_DFL);
  ::prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (::getppid() == parent) ::execl("/bin/sh", "sh", "-c", shellCommand.c_str(), nullptr);
  ::_exit(127);
}

ForegroundProgram::~ForegroundProgram() {
  using namespace std::chrono_literals;
  if (!exitStatus()) ::kill(id_, SIGTERM);
  for (int tries = 0; tries < 200 && !exitStatus(); ++tries) std::this_thread::sleep_for(10ms);
  if (!exitStatus()) {
    ::kill(id_, SIGKILL);
    uninterrupted([&] { return ::waitpid(id_, nullptr, 0); });
  }
  // A process in the background would be stopped for changing them.
  if (settings_ && ::tcgetpgrp(STDIN_FILENO) == ::getpgrp())
    ::tcsetattr(STDIN_FILENO, TCSANOW, &*settings_);
}

std::optional<int> ForegroundProgram::exitStatus() {
  if (int status = 0; !status_ && ::waitpid(id_, &status, WNOHANG) != 0)
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return status_;
}

std::optional<std::string> takeStandardInput() {
  const std::array input = {Readiness{STDIN_FILENO}};
  if (!waitForAny(input, {})) return "";
  std::array<char, 4096> piece{};
  const ssize_t count = ::read(STDIN_FILENO, piece.data(), piece.size());
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return "";
  return count > 0 ? std::optional(std::string(piece.data(), count)) : std::nullopt;
}

bool hasDebugger(std::int64_t thread) {
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("TracerPid:")) return line != "TracerPid:\t0";
  }
  return false;
}

}  // namespace replay::os
