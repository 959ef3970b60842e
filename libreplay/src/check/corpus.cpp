#include "check/corpus.h"

#include "check/reference.h"
#include "check/segments.h"
#include "check/watched_model.h"
#include "convert/formats.h"
#include "core/error_from.h"

namespace replay {
namespace {

Verification verifyWatched(RecordReader& reader, const ModelFactory& factory,
                           const Subject& subject, Pulse& pulse) {
  return verify(reader, *createWatched(factory, pulse), subject.playback,
                [&](const Verification& diverged) { pulse.keep(pack(diverged)); });
}

/// Ok, with the number of ticks compared, if the two builds agree.
Verification compareBuilds(const Subject& subject, const ModelFactory& model,
                           const ModelFactory& against, RecordReader& reader) {
  Reference reference(subject, against);
  Finding finding = reference.record();
  if (!finding.isOk()) finding.cause = "the --against model: " + finding.cause;
  if (finding.isOk()) finding = reference.compare(model);
  if (finding.isOk()) return {.hashesChecked = reference.ticks()};
  const std::optional<Tick> tick = finding.tick;
  Verification result = verificationOf(std::move(finding), reader);
  if (result.verdict != Verdict::Diverged || !tick) return result;
  const Tick first = reader.header().firstTick;
  result.cause = "the two builds differ: " + result.cause;
  result.betweenBuilds = true;
  result.fieldsTick = tick;
  result.hashesChecked = *tick - first + 1;
  result.lastAgreeingTick = *tick > first ? std::optional(*tick - 1) : std::nullopt;
  return result;
}

Verification verifyOne(const Subject& subject, const CorpusOptions& options, Pulse& pulse) {
  std::unique_ptr<RecordReader> reader;
  if (const auto error = errorFrom([&] { reader = subject.open(); })) {
    return unverifiable(Verdict::Corrupt, *error);
  }
  const ModelFactory model = subject.modelFor(*reader);
  if (!options.against) return verifyWatched(*reader, model, subject, pulse);
  Verification builds = compareBuilds(subject, model, *options.against, *reader);
  if (builds.verdict != Verdict::Ok) return builds;
  Verification result = verifyWatched(*reader, model, subject, pulse);
  if (result.verdict == Verdict::Diverged) {
    result.cause = "the two builds agree, but not with the recording: " + result.cause;
  } else if (result.verdict == Verdict::Unchecked) {
    builds.ticks = result.ticks;
    builds.complete = result.complete;
    settleVerdict(builds);
    return builds;
  }
  return result;
}

/// What a worker could not say, because it died or had no model, is read from the file here.
Verification resultOf(const Outcome& outcome, const Subject& subject) {
  if (!outcome.error) return unpack<Verification>(outcome.bytes);
  Finding failure{Verdict::Incompatible, outcome.error->what()};
  errorFrom([&] { failure = failureIn(outcome); });
  if (!outcome.bytes.empty()) failure = unpack<Verification>(outcome.bytes).finding();
  Verification result;
  if (const auto error =
          errorFrom([&] { result = verificationOf(std::move(failure), *subject.open()); })) {
    return unverifiable(Verdict::Corrupt, *error);
  }
  return result;
}

/// Adds the result of the next segment.
void extend(Verification& whole, Verification part, std::optional<Tick> keyframe) {
  const bool failedEarlier = whole.verdict != Verdict::Ok;
  if (failedEarlier && part.verdict != Verdict::Corrupt) {
    whole.complete = part.complete;
    return;
  }
  if (part.verdict > Verdict::Timeout)
    part = {.complete = part.complete,
            .hashesChecked = part.hashesChecked,
            .lastAgreeingTick = part.lastAgreeingTick};
  if (isFailure(part.verdict)) part.fromKeyframe = keyframe;
  part.hashesChecked += whole.hashesChecked;
  if (!part.lastAgreeingTick) part.lastAgreeingTick = whole.lastAgreeingTick;
  whole = std::move(part);
}

/// Nothing if the replay cannot be split, or the model cannot load its keyframes.
std::optional<Verification> verifySplit(const Subject& subject, std::size_t jobs) {
  // Changed rules are not in the keyframes' past.
  if (subject.playback.config) return std::nullopt;
  const auto reader = makeSeekable(subject.open());
  const ModelFactory model = subject.modelFor(*reader);
  const std::vector<Segment> segments = segmentsOf(*reader);
  if (segments.size() < 2) return std::nullopt;
  Verification whole;
  runBatch(
      segments.size(), {jobs, subject.timeout},
      [&](std::size_t index, Pulse& pulse) {
        return pack(verifyWatched(*readSegment(*reader, segments[index]), model, subject, pulse));
      },
      [&](std::size_t index, Outcome& outcome) {
        const Subject part{.open = [&] { return readSegment(*reader, segments[index]); }};
        extend(whole, resultOf(outcome, part), segments[index].keyframe);
        return whole.verdict != Verdict::Corrupt && whole.verdict != Verdict::Incompatible;
      });
  if (whole.verdict == Verdict::Incompatible) return std::nullopt;
  whole.ticks = reader->tickCount().value_or(0);
  settleVerdict(whole);
  return whole;
}

}  // namespace

void verifyCorpus(std::size_t count, const std::function<Subject(std::size_t)>& subjectAt,
                  const CorpusOptions& options,
                  const std::function<bool(std::size_t, Verification&)>& deliver) {
  if (count == 0) return;
  const BatchOptions batch{options.jobs, subjectAt(0).timeout};
  const auto work = [&](std::size_t index, Pulse& pulse) {
    return pack(verifyOne(subjectAt(index), options, pulse));
  };
  if (!options.split) {
    runBatch(count, batch, work, [&](std::size_t index, Outcome& outcome) {
      Verification result = resultOf(outcome, subjectAt(index));
      return deliver(index, result);
    });
    return;
  }
  for (std::size_t index = 0; index < count; ++index) {
    const Subject subject = subjectAt(index);
    std::optional<Verification> result;
    // A straight run meets the same trouble, and knows what to call it.
    errorFrom([&] { result = verifySplit(subject, options.jobs); });
    if (!result) {
      result =
          resultOf(runIsolated(batch, [&](Pulse& pulse) { return work(index, pulse); }), subject);
    }
    if (!deliver(index, *result)) return;
  }
}

}  // namespace replay
