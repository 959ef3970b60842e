#include "trace/step_tracer.h"

#include "abi/trace_marks.h"
#include "replay/error.h"

namespace replay {
namespace {

std::vector<FieldSnapshot> snapshotsOf(std::span<const FieldPlace> fields) {
  return {fields.begin(), fields.end()};
}

/// Completes "Only the start of the tick was traced, since".
std::string_view reasonFor(StepLog::End end) {
  using enum StepLog::End;
  if (end == TooLong) return "it is too long.";
  if (end == UnknownInstruction) return "it has an instruction that the tracer does not know.";
  if (end == UnknownCode) return "it runs code that was compiled or loaded as the game ran.";
  return "the game got a signal, sent one or changed a handler.";
}

void addLimits(const StepLog& log, bool hasWindow, std::vector<std::string>& limits) {
  if (log.end != StepLog::End::Finished) {
    limits.push_back("Only the start of the tick was traced, since " +
                     std::string(reasonFor(log.end)) + " Calls of note() are seen in all of it.");
  }
  if (log.hasOtherThreads) {
    limits.emplace_back(
        "Other threads ran during the tick, and their writes were not traced. To see them, run the "
        "game's jobs in the thread that steps it.");
  }
  if (log.hasOtherStacks)
    limits.emplace_back("The game switches stacks, so some callers may be missing.");
  if (hasWindow && log.lacksLastLines)
    limits.emplace_back(
        "The tick is too long for its lines to be traced to where the builds part.");
}

}  // namespace

#ifndef REPLAY_TRACES_NATIVE_CODE
std::unique_ptr<TracedRun> TracedRun::prepare(std::span<const FieldPlace> /*fields*/,
                                              std::optional<TraceRequest::Window> /*window*/) {
  throw Error(ErrorCode::Unsupported,
              "Native code's writes and lines are traced only on Linux for x86-64. Here, call "
              "note() in the game.");
}
#endif

StepTracer::StepTracer(std::optional<TraceRequest::Window> window, std::vector<FieldPlace> fields)
    : window_(window), fields_(std::move(fields)), before_(snapshotsOf(fields_)) {
  try {
    run_ = TracedRun::prepare(fields_, window);
  } catch (const Error& error) {
    refusal_ = error.message().text;
  }
}

void StepTracer::run(const std::function<void()>& call) {
  if (!run_) return call();
  std::exception_ptr thrown;
  run_->run([&] {
    try {
      call();
    } catch (...) {
      markForTracer<TraceMark::OwnCode>();
      thrown = std::current_exception();
    }
  });
  if (thrown) std::rethrow_exception(thrown);
}

void StepTracer::addNote(TracedValue note, Stack stack) {
  markForTracer<TraceMark::OwnCode>();
  const std::scoped_lock lock(notesMutex_);
  markForTracer<TraceMark::Note>(notes_.size());
  notes_.push_back({std::move(note), std::move(stack)});
}

Trace StepTracer::finish(std::vector<FieldPlace> fields) {
  if (!run_) {
    Trace trace = toTrace(StepLog(std::pmr::get_default_resource()), {}, {}, {}, std::move(notes_));
    trace.limits.push_back(refusal_);
    return trace;
  }
  std::erase_if(fields, [](const FieldPlace& field) { return field.isLeft; });
  const StepLog& log = run_->log();
  Trace trace = toTrace(log, run_->process(), before_, snapshotsOf(fields), std::move(notes_));
  trace.hasEveryLine = !window_ && !log.lacksLastLines && log.end == StepLog::End::Finished;
  addLimits(log, window_.has_value(), trace.limits);
  return trace;
}

}  // namespace replay
