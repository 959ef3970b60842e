#include "blame/tracer.h"

#include "trace/line_watch.h"

namespace replay {
namespace {

Trace traceOf(Model& model, const TraceRequest& request, const std::function<void()>& work) {
  JsonWriter arguments;
  writeAsJson(arguments, request);
  if (!model.call(traceCall, arguments.text())) {
    throw Error(ErrorCode::Unsupported,
                "the game does not answer the call `trace`; serve it with this version of "
                "libreplay, or see the protocol's page of the manual");
  }
  work();
  Trace trace;
  JsonDocument document;
  readFromJson(document.parse(model.call(takeTraceCall, "{}").value_or("{}")), trace);
  return trace;
}

void playTo(Simulation& simulation, Tick tick) {
  while (simulation.tick() < tick) {
    if (simulation.step(tick) == nullptr)
      throw Error(ErrorCode::OutOfRange, "the replay has no such tick");
  }
}

}  // namespace

std::vector<GameTrace> Tracer::trace(Tick tick, const TraceRequest& request, std::int64_t earlier,
                                     const TraceRequest& earlierRequest) {
  const std::unique_ptr<RecordReader> replay = build_.open();
  const std::unique_ptr<Model> model = build_.build.create();
  Simulation simulation(*replay, *model);
  const Tick lastUntraced = std::max(tick - earlier - 1, simulation.tick());
  const std::function<void()> start = [&] { simulation.start(build_.playback); };
  const std::function<void()> step = [&] {
    if (simulation.step(lastUntraced) == nullptr)
      throw Error(ErrorCode::OutOfRange, "the replay has no such tick");
  };
  const bool tracesStart = tick == simulation.tick();
  if (!tracesStart) start();
  while (simulation.tick() < lastUntraced) step();
  std::vector<GameTrace> traces;
  // Discarded plays are left out of the traces, which have to match those of a plain run.
  for (simulation.rollBack(); simulation.tick() + 1 < tick; simulation.rollBack())
    traces.emplace_back(traceOf(*model, earlierRequest, step), symbols_);
  Trace last = traceOf(*model, request, tracesStart ? start : step);
  limits = std::move(last.limits);
  hash = simulation.gameHash();
  traces.emplace_back(std::move(last), symbols_);
  if (traces.back().isNative() && !traces.back().hasLineNumbers())
    limits.emplace_back("A build has no line numbers. Compile it with -g, and do not strip it.");
  return traces;
}

std::vector<GameTrace> Tracer::traceEach(const std::set<Tick>& ticks) {
  const std::unique_ptr<RecordReader> replay = build_.open();
  const std::unique_ptr<Model> model = build_.build.create();
  Simulation simulation(*replay, *model);
  const Tick startTick = simulation.tick();
  if (!ticks.contains(startTick)) simulation.start(build_.playback);
  std::vector<GameTrace> traces;
  for (const Tick tick : ticks) {
    playTo(simulation, tick - 1);
    const auto work = [&] {
      tick == startTick ? simulation.start(build_.playback) : playTo(simulation, tick);
    };
    traces.emplace_back(traceOf(*model, {}, work), symbols_);
  }
  return traces;
}

std::optional<std::vector<std::vector<Tick>>> Tracer::ticksOf(std::vector<StackFrame> places,
                                                              Tick last, std::size_t most) {
  std::vector<std::vector<Tick>> ticks(places.size());
  if (places.empty()) return ticks;
  const std::unique_ptr<RecordReader> replay = build_.open();
  const std::unique_ptr<Model> model = build_.build.create();
  Simulation simulation(*replay, *model);
  const Tick startTick = simulation.tick();
  JsonWriter request;
  writeAsJson(request, LineWatchRequest{std::move(places), most});
  if (!model->call(watchLinesCall, request.text())) return std::nullopt;
  simulation.start(build_.playback);
  playTo(simulation, last);
  LineRuns runs;
  JsonDocument document;
  readFromJson(document.parse(model->call(takeLineRunsCall, "{}").value_or("{}")), runs);
  runs.calls.resize(ticks.size());
  for (std::size_t place = 0; place < ticks.size(); ++place) {
    for (const std::uint32_t call : runs.calls[place])
      ticks[place].push_back(std::min(startTick + call, last));
  }
  return ticks;
}

}  // namespace replay
