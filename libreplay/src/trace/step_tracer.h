#pragma once

#include <mutex>

#include "trace/log_to_trace.h"
#include "trace/traced_run.h"

namespace replay {

/// Traces one call of a native game.
class StepTracer {
 public:
  /// `fields` are the places of the fields that matter, as they are before the call.
  StepTracer(std::optional<TraceRequest::Window> window, std::vector<FieldPlace> fields);

  /// Call it once. `call` runs in this thread, and what it throws is thrown again.
  void run(const std::function<void()>& call);
  /// Any thread may call this during run(). The tracer's own stack is used where it has one, and
  /// otherwise `stack`.
  void addNote(TracedValue note, Stack stack);
  /// `fields` are the places as they are after the call.
  Trace finish(std::vector<FieldPlace> fields);

 private:
  std::optional<TraceRequest::Window> window_;
  std::vector<FieldPlace> fields_;
  std::vector<FieldSnapshot> before_;
  std::unique_ptr<TracedRun> run_;  // Null if only notes can be traced.
  std::string refusal_;             // Says why it is null.
  std::mutex notesMutex_;
  std::vector<LoggedNote> notes_;
};

}  // namespace replay
