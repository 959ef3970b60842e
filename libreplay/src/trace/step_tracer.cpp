#include "trace/step_tracer.h"

#include "abi/trace_marks.h"

namespace replay {

StepTracer::StepTracer(std::optional<TraceRequest::Window> window, std::vector<FieldPlace> fields)
    : window_(window), fields_(std::move(fields)) {}

StepTracer::~StepTracer() = default;

void StepTracer::run(const std::function<void()>& call) { call(); }

void StepTracer::addNote(TracedValue note, Stack stack) {
  markForTracer<TraceMark::OwnCode>();
  const std::scoped_lock lock(notesMutex_);
  markForTracer<TraceMark::Note>(notes_.size());
  notes_.push_back({std::move(note), std::move(stack)});
}

Trace StepTracer::finish(std::vector<FieldPlace> /*fields*/) {
  Trace trace;
  for (Note& note : notes_) {
    if (note.stack.empty()) note.stack.emplace_back();
    std::optional<std::size_t> frame;
    for (auto place = note.stack.rbegin(); place != note.stack.rend(); ++place) {
      trace.frames.push_back({std::move(*place), frame});
      frame = trace.frames.size() - 1;
    }
    trace.events.push_back({TraceEvent::Kind::Note, *frame, {std::move(note.value)}});
  }
  trace.limits.emplace_back("Writes and lines are traced only on Linux for x86-64.");
  return trace;
}

}  // namespace replay
