#pragma once

// How a game's process tells where the game threw, crashed or hangs. Frames have only a module and
// an address. Windows gives none.

#include <string_view>

#include "replay/failure.h"

namespace replay::os {

/// A line on standard error that begins like this goes on with a stack, as JSON.
constexpr std::string_view stackLineStart =
    "\x1e"
    "replay: stack ";

/// Calls `work` with `argument`. Stacks end at this call, and an exception that leaves it keeps the
/// place where it was thrown.
void callGame(void (*work)(const void*), const void* argument);

template <typename Work>
auto callGame(const Work& work) {
  if constexpr (std::is_void_v<decltype(work())>) {
    callGame([](const void* own) { (*static_cast<const Work*>(own))(); }, &work);
  } else {
    decltype(work()) result{};
    callGame([&] { result = work(); });
    return result;
  }
}

/// Where the exception was thrown that ended this thread's last callGame(). Empty if none did.
Stack thrownStack();

/// While this lives, the process prints a stack line when it crashes or exits, and when it is asked
/// for one. Handlers that it had before still run. A process can have one at a time.
class StackReports {
 public:
  /// The calling thread is the one that plays the game.
  StackReports();
  StackReports(const StackReports&) = delete;
  StackReports& operator=(const StackReports&) = delete;
  ~StackReports();  // NOLINT(performance-trivially-destructible): it is empty only on Windows.

  /// Call this in a forked copy that is to play the game. Any other copy reports nothing.
  static void moveToThisProcess();
};

/// Asks a process that hangs for a stack line. A negative id names a process group. The game may
/// never go on afterwards. A process that does not know the request ignores it.
void askForStack(std::int64_t process);

}  // namespace replay::os
