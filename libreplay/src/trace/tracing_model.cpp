#include "trace/tracing_model.h"
#include "trace/debug_target.h"

#include <algorithm>

#include "abi/trace_marks.h"
#include "replay/error.h"
#include "sim/model_wrapper.h"
#include "trace/line_watch.h"
#include "trace/locate.h"
#include "trace/notes.h"
#include "trace/step_tracer.h"

namespace replay {
namespace {

class TracingModel final : public ModelWrapper {
 public:
  using ModelWrapper::ModelWrapper;

  void start(std::uint64_t seed, std::string_view config) override {
    if (request_) return traced([&] { model_.start(seed, config); }, false);
    model_.start(seed, config);
    if (watch_) watch_->endCall();
  }

  void step(const StepInput& input, StepOutput& output) override {
    if (request_) return traced([&] { model_.step(input, output); }, true);
    model_.step(input, output);
    if (watch_) watch_->endCall();
  }

  std::optional<std::string> call(std::string_view name, std::string_view arguments) override {
    if (std::optional<std::string> answer = model_.call(name, arguments)) return answer;
    if (name == traceCall) {
      TraceRequest request;
      readFromJson(JsonDocument().parse(arguments), request);
      request_ = std::move(request);
      trace_.reset();
      return "{}";
    }
    if (name == watchLinesCall) return watchLines(arguments);
    if (name == takeLineRunsCall && watch_) return answerOf(std::exchange(watch_, {})->runs());
    if (name != takeTraceCall) return std::nullopt;
    if (!trace_) throw Error(ErrorCode::BadInput, "nothing was traced; send trace, and then step");
    return answerOf(*std::exchange(trace_, std::nullopt));
  }

 private:
  static std::string answerOf(const auto& result) {
    JsonWriter answer;
    writeAsJson(answer, result);
    return std::string(answer.text());
  }

  std::optional<std::string> watchLines(std::string_view arguments) {
    LineWatchRequest request;
    readFromJson(JsonDocument().parse(arguments), request);
    watch_.reset();
    watch_ = LineWatch::create(request);
    return watch_ ? std::optional("{}") : std::nullopt;
  }

  template <typename Call>
  void traced(Call call, bool hasStarted) {
    const TraceRequest request = *std::exchange(request_, std::nullopt);
    FieldLocator locator(model_, request.fields, hasStarted ? call : std::function<void()>());
    StepTracer tracer(request.window, locator.before().places);
    const auto finish = [&](LocatedFields fields) {
      trace_ = tracer.finish(std::move(fields.places));
      std::ranges::move(fields.limits, std::back_inserter(trace_->limits));
    };
    try {
      const NoteListener::Listening listening(notes_, [&](TracedValue note, Stack stack) {
        tracer.addNote(std::move(note), std::move(stack));
      });
      tracer.run([&] {
        markForTracer<TraceMark::CallsGame>();
        call();
        markForTracer<TraceMark::OwnCode>();
      });
    } catch (...) {
      // The trace of a call that throws is kept, but its state cannot be trusted.
      finish({.limits = locator.before().limits});
      throw;
    }
    finish(locator.after());
  }

  std::optional<TraceRequest> request_;
  std::optional<Trace> trace_;
  NoteListener notes_;
  std::unique_ptr<LineWatch> watch_;
};

}  // namespace

#ifndef REPLAY_TRACES_NATIVE_CODE
std::unique_ptr<LineWatch> LineWatch::create(const LineWatchRequest& /*request*/) { return {}; }
#endif

std::unique_ptr<Model> withTracing(std::unique_ptr<Model> model) {
  Model& game = *model;
  return withDebugging(std::make_unique<TracingModel>(std::move(model)), game);
}

}  // namespace replay
