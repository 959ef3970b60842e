#include "trace/tracing_model.h"

#include "abi/trace_marks.h"
#include "replay/error.h"
#include "sim/model_wrapper.h"
#include "trace/step_tracer.h"

namespace replay {
namespace {

class TracingModel final : public ModelWrapper {
 public:
  using ModelWrapper::ModelWrapper;

  void start(std::uint64_t seed, std::string_view config) override {
    if (!request_) return model_.start(seed, config);
    traced([&] { model_.start(seed, config); });
  }

  void step(const StepInput& input, StepOutput& output) override {
    if (!request_) return model_.step(input, output);
    traced([&] { model_.step(input, output); });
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
    if (name != takeTraceCall) return std::nullopt;
    if (!trace_) throw Error(ErrorCode::BadInput, "nothing was traced; send trace, and then step");
    JsonWriter answer;
    writeAsJson(answer, *std::exchange(trace_, std::nullopt));
    return std::string(answer.text());
  }

 private:
  template <typename Call>
  void traced(Call call) {
    const TraceRequest request = *std::exchange(request_, std::nullopt);
    StepTracer tracer(request.window, {});
    try {
      tracer.run([&] {
        markForTracer<TraceMark::CallsGame>();
        call();
        markForTracer<TraceMark::OwnCode>();
      });
    } catch (...) {
      // The trace of a call that throws is kept, but its state cannot be trusted.
      trace_ = tracer.finish({});
      throw;
    }
    trace_ = tracer.finish({});
  }

  std::optional<TraceRequest> request_;
  std::optional<Trace> trace_;
};

}  // namespace

std::unique_ptr<Model> withTracing(std::unique_ptr<Model> model) {
  return std::make_unique<TracingModel>(std::move(model));
}

}  // namespace replay
