#pragma once

// Lends this process's standard streams, and Ctrl-C, to a debugger.

#include <sys/types.h>
#include <termios.h>

#include <csignal>
#include <optional>
#include <string>

namespace replay::os {

/// While it lives, Ctrl-C and Ctrl-\ do not end this process. Only one may exist at a time.
class CtrlCCatcher {
 public:
  CtrlCCatcher();
  CtrlCCatcher(const CtrlCCatcher&) = delete;
  CtrlCCatcher& operator=(const CtrlCCatcher&) = delete;
  ~CtrlCCatcher();

  /// If Ctrl-C was pressed since the last call, that is passed on to `process`.
  void passOnTo(std::int64_t process) const;

 private:
  struct sigaction earlierInterrupt_ {};
  struct sigaction earlierQuit_ {};
};

/// A shell command that has our standard streams, and gets the terminal's signals as we do. It is
/// ended when this object or this process ends. This object then restores the terminal's settings.
class ForegroundProgram {
 public:
  /// Throws Error (Io).
  explicit ForegroundProgram(const std::string& shellCommand);
  ForegroundProgram(const ForegroundProgram&) = delete;
  ForegroundProgram& operator=(const ForegroundProgram&) = delete;
  ~ForegroundProgram();

  /// What a shell would give as its status. Nothing while it runs.
  std::optional<int> exitStatus();

 private:
  CtrlCCatcher ctrlC_;
  std::optional<termios> settings_;
  pid_t id_ = 0;
  std::optional<int> status_;
};

/// What has arrived on standard input, which may be empty; nothing at its end. It never waits.
std::optional<std::string> takeStandardInput();

/// Whether a debugger is attached to that thread.
bool hasDebugger(std::int64_t thread);

}  // namespace replay::os
