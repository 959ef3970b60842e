#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace replay {

/// A place in a game's code. Whatever is not known is empty or zero.
struct StackFrame {
  std::string function;  ///< As in the source, with its class and without its parameters.
  std::string file;
  int line = 0;
  std::string module;         ///< For native code: the path of the program or the library.
  std::uint64_t address = 0;  ///< An address of the instruction, as the module's file counts it.

  friend bool operator==(const StackFrame&, const StackFrame&) = default;
};

/// The calls that were under way at some moment, innermost first.
using Stack = std::vector<StackFrame>;

/// How a game went wrong, as values. Failures are compared and grouped by these, and never by the
/// words of a message.
struct Failure {
  /// Each comment lists the kind's details.
  enum class Kind {
    None,
    // The game says so itself.
    Invariant,  ///< The game's text.
    Exception,  ///< The exception's text.
    Reported,   ///< The error that a game in another process gave.
    Error,      ///< The cause of an Error that has no other kind.
    // Its process stops answering properly. The detail of the first three is how the process ended.
    GameExited,
    GameEnded,
    WorkerEnded,
    Protocol,  ///< What is wrong with the answer.
    // It differs from the recording.
    Hash,           ///< The recorded hash, and the game's.
    Channel,        ///< The channel, the recorded hash and the game's.
    LostChannel,    ///< The channel and the recorded hash.
    NewRejection,   ///< The command's position, and the reason.
    LostRejection,  ///< The command's position, and the recorded reason.
    OtherReason,    ///< The command's position, the recorded reason and the game's.
    LostMarker,     ///< The recorded markers, and the game's.
    TickRate,       ///< The recorded rate, and the game's.
    State,          ///< The path of the first field that differs.
    Save,           ///< Why a keyframe's save does not give its state.
    // Two runs differ.
    RunHashes,     ///< Both hashes.
    RunChannel,    ///< The channel.
    RunRejection,  ///< The command's position, and the reason.
    RunReasons,
    NotRepeated,
    // A suite or a report says so.
    Expectation,  ///< What was expected.
    Merged,       ///< The group that a report of another run gives it.
  };

  Kind kind = Kind::None;
  std::vector<std::string> details;
  /// Which build, call and tick it arose in, where that is known. It never names the replay.
  std::string place;
  std::vector<std::string> log;  ///< The last lines that a game in another process printed.
  Stack stack;                   ///< Where the game crashed, threw or hung, if that is known.

  explicit operator bool() const { return kind != Kind::None; }
  /// Whether exactly the same thing happened. The logs and the stacks may differ.
  friend bool operator==(const Failure& a, const Failure& b) {
    return a.kind == b.kind && a.details == b.details && a.place == b.place;
  }
};

}  // namespace replay
