#pragma once

// Finds in which ticks a few lines run, at almost no cost. formats/protocol.md gives the JSON of
// the two calls.

#include <memory>

#include "core/members.h"

namespace replay {

constexpr std::string_view watchLinesCall = "watchLines";
constexpr std::string_view takeLineRunsCall = "takeLineRuns";

struct LineWatchRequest {
  std::vector<StackFrame> places;
  std::size_t most = 0;  ///< A place is watched until it has run in this many calls.

  friend void listMembers(Members& members, LineWatchRequest& request) {
    members.add("places", request.places).add("most", request.most);
  }
};

struct LineRuns {
  /// For each place: the starts and steps in which it ran. The first after the request is 0.
  std::vector<std::vector<std::uint32_t>> calls;

  friend void listMembers(Members& members, LineRuns& runs) { members.add("calls", runs.calls); }
};

/// Watches native code in this process, through breakpoints that each fire once in a call.
class LineWatch {
 public:
  /// Null if this system does not allow it, if a place is not in loaded code, or if there is a
  /// watch.
  static std::unique_ptr<LineWatch> create(const LineWatchRequest& request);
  virtual ~LineWatch() = default;

  /// Call it after each start and step of the game.
  virtual void endCall() = 0;
  [[nodiscard]] virtual LineRuns runs() const = 0;
};

}  // namespace replay
