#pragma once

// Turns the addresses of native code into places in the source.

#include <memory>

#include "symbols/module.h"

namespace replay {

/// It reads each module's debug information once, when that is first needed. Nothing throws: what
/// cannot be found out stays empty.
class Symbols {
 public:
  Symbols();
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  ~Symbols();

  /// The functions that `frame` is in, innermost first. There are several where calls were inlined.
  /// Each keeps the module and the address. A frame with no module, or one that has been resolved,
  /// is returned as it is.
  Stack resolve(const StackFrame& frame);
  /// This also puts back the frames that tail calls have replaced, where those are certain.
  Stack resolve(const Stack& stack);
  /// Each address in `module` at which the code of a wanted line begins, with its file and line.
  std::vector<StackFrame> startsOfLines(const std::string& module, const LineFilter& isWanted);

 private:
  struct Modules;
  std::unique_ptr<Modules> modules_;
};

/// Whether a resolved frame is the game's own code, and not that of the system, of a language's
/// standard library or of Replay.
bool isGameCode(const StackFrame& frame);

/// Why a resolved frame of native code has no line, and how to get one. Empty for any other frame.
std::string whyNoLine(const StackFrame& frame);

}  // namespace replay
