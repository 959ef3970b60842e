#pragma once

#include <mutex>

#include "trace/field_place.h"
#include "trace/trace.h"

namespace replay {

/// Traces one call of a native game.
class StepTracer {
 public:
  /// `fields` are the places of the fields that matter, as they are before the call.
  StepTracer(std::optional<TraceRequest::Window> window, std::vector<FieldPlace> fields);
  ~StepTracer();

  /// Call it once. `call` runs in this thread, and what it throws is thrown again.
  void run(const std::function<void()>& call);
  /// Any thread may call this during run(). The tracer's own stack is used where it has one, and
  /// otherwise `stack`.
  void addNote(TracedValue note, Stack stack);
  /// `fields` are the places as they are after the call.
  Trace finish(std::vector<FieldPlace> fields);

 private:
  struct Note {
    TracedValue value;
    Stack stack;
  };

  std::optional<TraceRequest::Window> window_;
  std::vector<FieldPlace> fields_;
  std::mutex notesMutex_;
  std::vector<Note> notes_;
};

}  // namespace replay
