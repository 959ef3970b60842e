#pragma once

namespace replay::cli {

/// While it lives, Ctrl-C, a closed terminal and SIGTERM only set a flag, so that a recording can
/// be finished. A second Ctrl-C or SIGTERM ends the program at once.
class Interrupt {
 public:
  Interrupt();
  Interrupt(const Interrupt&) = delete;
  Interrupt& operator=(const Interrupt&) = delete;
  ~Interrupt();

  [[nodiscard]] static bool wasAsked();
  /// Makes a write to a closed pipe fail, where it would otherwise end the program.
  static void surviveClosedPipes();
  /// Ends the program by the signal that came, if one did, so that a calling script stops too.
  static void passOn();
};

}  // namespace replay::cli
