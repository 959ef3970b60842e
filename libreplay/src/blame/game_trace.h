#pragma once

#include "symbols/symbols.h"
#include "trace/trace.h"

namespace replay {

/// A trace that holds only the game's own code, with each place in the source once for each caller.
struct GameTrace {
  struct Event : TraceEvent {
    std::size_t effectsBefore = 0;  ///< As a TraceRequest::Window counts writes and notes.

    [[nodiscard]] bool isLine() const { return kind == Kind::Line; }
    [[nodiscard]] bool isFieldWrite() const {
      return kind == Kind::Write && !values.empty() && !values.front().name.empty();
    }
  };

  GameTrace() = default;
  GameTrace(Trace trace, Symbols& symbols);

  [[nodiscard]] Stack stackAt(std::size_t frame) const;
  [[nodiscard]] bool isNative() const;
  [[nodiscard]] bool hasLineNumbers() const;

  std::vector<Trace::Frame> frames;
  std::vector<Event> events;
  bool hasEveryLine = false;
  bool hasEveryWrite = true;
};

struct BuildTraces {
  GameTrace agreeing;  ///< Of the tick before the failing one. It may be empty.
  GameTrace failing;
};

}  // namespace replay
