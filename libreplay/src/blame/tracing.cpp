#include "blame/tracing.h"

#include <algorithm>

#include "blame/ranking.h"
#include "core/error_from.h"

namespace replay {
namespace {

using Window = TraceRequest::Window;

/// Traces one build, as often as it is asked to.
class Tracer {
 public:
  Tracer(const ReplayedBuild& build, const TracedTick& traced) : build_(build), traced_(traced) {}

  enum class Ticks { Failing, AlsoAgreeing };

  BuildTraces trace(Ticks ticks, std::optional<Window> window = {}) {
    const std::unique_ptr<RecordReader> replay = build_.open();
    const std::unique_ptr<Model> model = build_.build.create();
    Simulation simulation(*replay, *model);
    const Tick start = simulation.tick();
    const bool tracesAgreeing = ticks == Ticks::AlsoAgreeing && traced_.tick - start > 1;
    const Tick lastUntraced = traced_.tick - (tracesAgreeing ? 2 : 1);
    const auto begin = [&] { simulation.start(build_.playback); };
    const auto step = [&] { return simulation.step(lastUntraced) != nullptr; };
    BuildTraces traces;
    if (traced_.tick > start) begin();
    while (simulation.tick() < lastUntraced && step()) continue;
    if (tracesAgreeing) traces.agreeing = GameTrace(traceOf(*model, {}, step), symbols_);
    Trace failing = traceOf(*model, {traced_.fields, window},
                            [&] { traced_.tick > start ? void(step()) : begin(); });
    limits = std::move(failing.limits);
    hash = model->hash();
    traces.failing = GameTrace(std::move(failing), symbols_);
    if (traces.failing.isNative() && !traces.failing.hasLineNumbers())
      limits.emplace_back("A build has no line numbers. Compile it with -g, and do not strip it.");
    return traces;
  }

  std::vector<std::string> limits;
  std::uint64_t hash = 0;  ///< After the traced tick.

 private:
  static Trace traceOf(Model& model, const TraceRequest& request, const auto& work) {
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

  const ReplayedBuild& build_;
  const TracedTick& traced_;
  Symbols symbols_;
};

void addNote(Blame& blame, const Message& note) {
  if (std::ranges::count(blame.notes, note) == 0) blame.notes.push_back(note);
}

/// The part of one build's tick that leads up to the time `end`.
Window windowBefore(std::size_t end, const TraceDiff::Run& run) {
  constexpr std::size_t span = 1000;
  const auto effectsAt = [&](std::size_t time) -> std::size_t {
    const auto count = std::ranges::upper_bound(run.times, time) - run.times.begin();
    return count > 0 ? run.trace.events[count - 1].effectsBefore + 1 : 0;
  };
  // Where only some writes are listed, the next one may be at the end of a long tick.
  const std::size_t overrun = run.trace.hasEveryWrite ? 3 : 0;
  return {end > span ? effectsAt(end - span) : 0, effectsAt(end) + overrun};
}

/// Ranks the leads, and gives the windows in which lines would tell more.
std::optional<std::array<Window, 2>> compare(Blame& blame, const BuildTraces& before,
                                             const BuildTraces& now) {
  const SourceMatch sources(before, now);
  const AgreeingTick agreeing({before.agreeing, now.agreeing, sources});
  const TraceDiff diff(before.failing, now.failing, sources);
  blame.leads = rankLeads(diff, sources, agreeing);
  if (diff.fieldWrite) blame.field = diff.eventOf(*diff.fieldWrite).values.front().name;
  const std::optional<TraceDiff::Difference> parting = partingOf(diff, agreeing);
  if ((before.failing.hasEveryLine && now.failing.hasEveryLine) || !parting ||
      !now.failing.hasLineNumbers())
    return std::nullopt;
  return std::array{windowBefore(parting->time, diff.runs[Before]),
                    windowBefore(parting->time, diff.runs[Now])};
}

void noteFailure(Blame& blame, const std::optional<Error>& error) {
  if (error) addNote(blame, "The tick could not be traced: " + error->message() + ".");
}

}  // namespace

void addLeads(Blame& blame, const TracedTick& traced, const BuildPair& pair) {
  std::array tracers = {Tracer(pair.builds[Before], traced), Tracer(pair.builds[Now], traced)};
  noteFailure(blame, errorFrom([&] {
                auto traces = pair.onBoth(
                    [&](Side side) { return tracers.at(side).trace(Tracer::Ticks::AlsoAgreeing); });
                const auto windows = compare(blame, traces[Before], traces[Now]);
                if (!windows) return;
                auto closer = pair.onBoth([&](Side side) {
                  return tracers.at(side).trace(Tracer::Ticks::Failing, windows->at(side)).failing;
                });
                for (const Side side : {Before, Now}) {
                  traces.at(side).failing = std::move(closer.at(side));
                }
                compare(blame, traces[Before], traces[Now]);
              }));
  for (const Tracer& tracer : tracers)
    for (const std::string& limit : tracer.limits) addNote(blame, limit);
  if (!blame.leads.empty() && !blame.fields.empty() && tracers[Before].hash == tracers[Now].hash) {
    blame.leads.clear();
    addNote(blame, "The builds did not differ when the tick was traced.");
  }
}

void addWriters(Blame& blame, const TracedTick& traced, const ReplayedBuild& tested) {
  Tracer tracer(tested, traced);
  noteFailure(blame, errorFrom([&] {
                blame.leads = writersIn(tracer.trace(Tracer::Ticks::Failing).failing);
              }));
  for (const std::string& limit : tracer.limits) addNote(blame, limit);
  if (!blame.leads.empty()) blame.field = blame.leads.front().values.front().name;
}

}  // namespace replay
