#pragma once

// What ended a recording. A replay keeps it, so it can be read with no game installed.

#include <optional>
#include <string>

#include "replay/failure.h"
#include "replay/records.h"

namespace replay {

struct Crash {
  enum class Kind {
    Exception,
    Signal,
    Error,  ///< The game gave it in its own words.
  };

  Kind kind = Kind::Error;
  std::string type;  ///< Such as "KeyError" or "SIGSEGV". It may be empty.
  std::string message;
  std::optional<Tick> tick;  ///< The most recent tick that had begun, if any had.
  /// The innermost calls. Native code has only the name of its module and an address.
  Stack stack;

  friend bool operator==(const Crash&, const Crash&) = default;
};

/// What ended the recording. If an incomplete replay has none, it was cut off for an unknown cause.
std::optional<Crash> crashOf(const Ending& ending);
/// The first failure that the game went on after.
std::optional<Crash> survivedCrashOf(const Ending& ending);

/// Its type and its message, such as "KeyError: 'gold'".
std::string describe(const Crash& crash);

/// Call this in a catch block. It gives the type and the message of what was caught.
Crash currentException();

}  // namespace replay
