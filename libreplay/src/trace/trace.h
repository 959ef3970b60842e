#pragma once

// What a game did in one tick. The call `trace` makes a game trace its next step, and the call
// `takeTrace` fetches the result. formats/protocol.md gives their JSON.

#include "core/members.h"

namespace replay {

constexpr std::string_view traceCall = "trace";
constexpr std::string_view takeTraceCall = "takeTrace";

struct TraceRequest {
  /// A part of the tick. It is counted in the writes and notes of a trace with no window.
  struct Window {
    std::size_t first = 0;  ///< It begins when this many have happened.
    std::size_t last = 0;   ///< It ends when this many have happened, or with the tick.
  };

  std::vector<std::string> fields;  ///< The paths of the fields that matter, the likeliest first.
  /// Where a game that cannot afford to trace every line is to trace them.
  std::optional<Window> window;
};

/// Its texts are for people. Equal values have equal texts in every process, so none holds an
/// address.
struct TracedValue {
  std::string name;    ///< A field's path, a variable's name or a note's label. May be empty.
  std::string before;  ///< Empty if it is not known.
  std::string after;

  friend bool operator==(const TracedValue&, const TracedValue&) = default;
};

struct TraceEvent {
  enum class Kind : std::uint8_t {
    Line,   ///< A line ran. Its values are the variables or registers that it changed.
    Write,  ///< Its value is named only if the write was to one of the request's fields.
    Note,   ///< The game called note().
  };

  Kind kind = Kind::Line;
  std::size_t frame = 0;  ///< The index of its innermost frame.
  std::vector<TracedValue> values;
};

struct Trace {
  /// Stacks share their outer frames. A frame of native code has only its module and address.
  struct Frame {
    StackFrame place;
    std::optional<std::size_t> caller;  ///< The index of an earlier frame.
  };

  std::vector<Frame> frames;
  std::vector<TraceEvent> events;  ///< In the order in which they happened.
  bool hasEveryLine = false;       ///< A window would add nothing.
  /// If the tick was too long: the number of events after which only notes and writes to the
  /// request's fields are listed.
  std::optional<std::size_t> narrowedAfter;
  /// Sentences that say what could not be traced, and why.
  std::vector<std::string> limits;
};

void listMembers(Members& members, TraceRequest& request);
/// Reading throws Error (BadInput), also for an index that names no frame.
void listMembers(Members& members, Trace& trace);

}  // namespace replay
