#include "blame/tracing.h"

#include <fmt/format.h>

#include <algorithm>

#include "blame/ranking.h"
#include "core/error_from.h"
#include "edit/filter_reader.h"
#include "sim/simulation.h"

namespace replay {
namespace {

void addNote(Blame& blame, const Message& note) {
  if (std::ranges::count(blame.notes, note) == 0) blame.notes.push_back(note);
}

class Tracer {
 public:
  Tracer(Blame& blame, const TracedTick& traced) : blame_(blame), traced_(traced) {}

  enum class Ticks { Failing, AlsoAgreeing };

  BuildTraces trace(const ModelFactory& build, Ticks ticks,
                    std::optional<TraceRequest::Window> window = {}) {
    const std::unique_ptr<Model> model = build.create();
    Simulation simulation(rewound(traced_.replay), *model);
    const Tick start = simulation.tick();
    const TraceRequest request{traced_.fields, window};
    BuildTraces traces;
    if (traced_.tick == start) {
      traces.failing = whileDoing(*model, request, [&] { simulation.start(traced_.playback); });
      return traces;
    }
    const bool tracesAgreeing = ticks == Ticks::AlsoAgreeing && traced_.tick - start > 1;
    const Tick lastUntraced = traced_.tick - (tracesAgreeing ? 2 : 1);
    const auto step = [&] { return simulation.step(lastUntraced) != nullptr; };
    simulation.start(traced_.playback);
    while (simulation.tick() < lastUntraced && step()) continue;
    if (tracesAgreeing) traces.agreeing = whileDoing(*model, {}, step);
    traces.failing = whileDoing(*model, request, step);
    return traces;
  }

 private:
  GameTrace whileDoing(Model& model, const TraceRequest& request, const auto& work) {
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
    if (!request.fields.empty() || traced_.fields.empty())
      for (const std::string& limit : trace.limits) addNote(blame_, limit);
    GameTrace own(std::move(trace), symbols_);
    if (own.isNative() && !own.hasLineNumbers())
      addNote(blame_, "A build has no line numbers. Compile it with -g, and do not strip it.");
    return own;
  }

  Blame& blame_;
  const TracedTick& traced_;
  Symbols symbols_;
};

/// The part of one build's tick that leads up to the time `end`.
TraceRequest::Window windowBefore(std::size_t end, const TraceDiff::Run& run) {
  constexpr std::size_t span = 300;
  constexpr std::size_t overrun = 3;
  const auto effectsAt = [&](std::size_t time) -> std::size_t {
    const auto count = std::ranges::upper_bound(run.times, time) - run.times.begin();
    return count > 0 ? run.trace.events[count - 1].effectsBefore + 1 : 0;
  };
  return {end > span ? effectsAt(end - span) : 0, effectsAt(end) + overrun};
}

void compareTraces(Blame& blame, Tracer& tracer, const std::array<const ModelFactory*, 2>& builds) {
  std::array traces = {tracer.trace(*builds[Before], Tracer::Ticks::AlsoAgreeing),
                       tracer.trace(*builds[Now], Tracer::Ticks::AlsoAgreeing)};
  auto& [before, now] = traces;
  for (const bool isFirstPass : {true, false}) {
    const SourceMatch sources(before, now);
    const AgreeingTick agreeing({before.agreeing, now.agreeing, sources});
    const TraceDiff diff(before.failing, now.failing, sources);
    blame.leads = rankLeads(diff, sources, agreeing);
    if (diff.fieldWrite) blame.field = diff.eventOf(*diff.fieldWrite).values.front().name;
    const std::optional<TraceDiff::Difference> parting = partingOf(diff, agreeing);
    const bool gainsLines = !(before.failing.hasEveryLine && now.failing.hasEveryLine) && parting &&
                            now.failing.hasLineNumbers();
    if (!isFirstPass || !gainsLines) return;
    const std::array windows = {windowBefore(parting->time, diff.runs[Before]),
                                windowBefore(parting->time, diff.runs[Now])};
    for (const Side side : {Before, Now})
      traces.at(side).failing =
          tracer.trace(*builds.at(side), Tracer::Ticks::Failing, windows.at(side)).failing;
  }
}

void noteFailure(Blame& blame, const std::optional<Error>& error) {
  if (error) addNote(blame, "The tick could not be traced: " + error->message() + ".");
}

}  // namespace

void addLeads(Blame& blame, const TracedTick& traced, const ModelFactory& tested,
              const ModelFactory& other) {
  Tracer tracer(blame, traced);
  noteFailure(blame, errorFrom([&] { compareTraces(blame, tracer, {&other, &tested}); }));
}

void addWriters(Blame& blame, const TracedTick& traced, const ModelFactory& tested) {
  noteFailure(blame, errorFrom([&] {
                Tracer tracer(blame, traced);
                blame.leads = writersIn(tracer.trace(tested, Tracer::Ticks::Failing).failing);
              }));
  if (!blame.leads.empty()) blame.field = blame.leads.front().values.front().name;
}

}  // namespace replay
