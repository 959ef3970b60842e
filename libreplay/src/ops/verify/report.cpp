#include "ops/verify/report.h"

#include <fmt/format.h>

#include "container/crash_record.h"
#include "edit/filter_reader.h"
#include "ops/result_members.h"
#include "os/paths.h"
#include "verify/evidence.h"
#include "verify/final_values.h"

namespace replay {

// The templates of core/members.h find these by their arguments, so they have to be in this
// namespace.
static void readFromJson(const Json& json, Verdict& verdict) {
  const std::optional<Verdict> named = verdictNamed(json.asString());
  if (!named) json.failExpecting("a verdict");
  verdict = *named;
}

static constexpr std::array<std::string_view, 4> fixNames = {"fixed", "still-fails",
                                                             "fails-otherwise", "cannot-tell"};

std::string_view nameOf(Fix::Outcome outcome) {
  return fixNames.at(static_cast<std::size_t>(outcome));
}

static void readFromJson(const Json& json, Fix::Outcome& outcome) {
  const auto index = std::ranges::find(fixNames, json.asString()) - fixNames.begin();
  if (index == std::ssize(fixNames)) json.failExpecting("the outcome of a fix");
  outcome = static_cast<Fix::Outcome>(index);
}

static void listMembers(Members& members, Fix& fix) {
  members.add("outcome", fix.outcome).add("why", fix.why).add("modelVersion", fix.version);
}

static void listMembers(Members& members, KindUse& use) {
  members.add("accepted", use.accepted).add("rejected", use.rejected);
}

static void listMembers(Members& members, VerifyReport::Place& place) {
  members.add("position", place.position).add("size", place.total);
  if (place.position >= place.total)
    throw Error(ErrorCode::BadInput, "its position is not below the size of its run");
}

namespace {

void listSuspect(Members& members, FieldDifference& suspect) {
  members.add("path", suspect.path).addJson("before", suspect.a).addJson("after", suspect.b);
}

void listEvidence(Members& members, CheckResult& result) {
  members.add("verdict", result.verdict).add("ticks", result.ticks);
  members.add("hashesChecked", result.hashesChecked);
  members.add("lastAgreeingTick", result.lastAgreeingTick);
  members.add("firstDivergentTick",
              result.verdict == Verdict::Diverged ? result.failingTick : std::nullopt);
  members.add("failingTick", result.failingTick).add("fields", result.fields.listed);
  members.add("fieldCount", result.fields.total).add("fieldsTick", result.fieldsTick);
  members.add("complete", result.complete).add("commandsAround", result.commandsAround);
  members.add("keyframesChecked", result.keyframesChecked);
  members.addIfSet("keyframesSkipped", result.keyframesSkipped);
  members.addIfSet("uncheckedChannels", result.uncheckedChannels);
  members.addIfSet("notes", result.notes).addIfSet("channels", result.channels);
  members.addIfSet("suspectCount", result.suspects.total);
  if (!result.suspects.empty()) members.addEach("suspects", result.suspects.listed, listSuspect);
  members.addIfSet("agreesAgainTick", result.agreesAgainTick);
  members.addIfSet("rollbacks", result.rollbacks).addIfSet("discardedTick", result.discardedTick);
  for (const auto& [divergence, name] : {std::pair(Divergence::KeyframeOnly, "keyframeOnly"),
                                         {Divergence::Nondeterministic, "nondeterministic"},
                                         {Divergence::BetweenBuilds, "betweenBuilds"},
                                         {Divergence::ByRollbacks, "byRollbacks"},
                                         {Divergence::ByAi, "byAi"}}) {
    if (!members.has(name, result.divergence == divergence)) continue;
    members.add(name, true);
    if (members.isReading()) result.divergence = divergence;
  }
  if (result.divergence != Divergence::BetweenBuilds)
    members.addIfSet("comparesBuilds", result.comparesBuilds);
}

}  // namespace

const Lead* VerifyReport::leadOfGroup() const {
  if (leads.empty() || leads.front().kind == Lead::Kind::WrittenBy) return nullptr;
  if (leads.front().isGuess || !group.empty()) return nullptr;
  const StackFrame& best = leads.front().place();
  return best.file.empty() && best.function.empty() ? nullptr : &leads.front();
}

VerifyReport unplayedReport(const std::string& file, const Header& header, std::int64_t ticks,
                            const Ending& ending) {
  VerifyReport report{.file = file,
                      .result = {.ticks = ticks, .complete = ending.complete},
                      .versions = {header.model.version},
                      .recordedCrash = crashOf(ending)};
  settleVerdict(report.result);
  return report;
}

VerifyReport unplayedReport(const std::string& file, RecordReader& reader) {
  std::int64_t ticks = 0;
  if (reader.canSeek()) {
    ticks = reader.tickCount().value_or(0);
    return unplayedReport(file, reader.header(), ticks, skipToEnding(reader));
  }
  while (reader.next() != nullptr) ++ticks;
  return unplayedReport(file, reader.header(), ticks, reader.ending());
}

std::string groupOf(const VerifyReport& report) {
  const Lead* lead = report.leadOfGroup();
  if (lead == nullptr) return report.group.empty() ? signatureOf(report.result) : report.group;
  // Shards may have their sources in different folders.
  const StackFrame& place = lead->place();
  const std::string line =
      place.file.empty() ? "" : fmt::format(" {}:{}", os::fileNameOf(place.file), place.line);
  return fmt::format("{}:{}{}{}", nameOf(report.result.verdict), line,
                     place.function.empty() ? "" : " in ", place.function);
}

void listMembers(Members& members, VerifyReport& report) {
  CheckResult& result = report.result;
  listEvidence(members.add("file", report.file), result);
  if (report.values && !members.isReading()) listValues(members, *report.values);
  members.addIfSet("recordedEngine", report.engines.recorded);
  members.addIfSet("modelEngine", report.engines.model);
  members.include(report.versions).addIfSet("asRecorded", report.isAsRecorded);
  members.addIfSet("fromKeyframe", report.fromKeyframe);
  if (!result.isOk()) {
    const bool wasChecked = isFailure(result.verdict) || result.verdict == Verdict::Incomplete;
    std::string group = groupOf(report);
    members.add(wasChecked ? "cause" : "error", result.cause).add("group", group);
    if (members.isReading()) result.failure = {Failure::Kind::Merged, {group}};
    members.addIfSet("stack", result.failure.stack).addIfSet("output", result.failure.log);
  } else {
    members.addIfSet("group", report.group);
  }
  members.addIfSet("symptom", report.symptom).addIfSet("recordedCrash", report.recordedCrash);
  members.addIfSet("reproduced", report.isReproduced).addIfSet("fix", report.fix);
  members.addIfSet("reproduce", report.reproduce).addIfSet("shrink", report.shrink);
  members.addIfSet("debug", report.debug).addIfSet("blame", report.blame);
  members.addIfSet("leads", report.leads).addIfSet("usesBaseline", report.usesBaseline);
  members.addIfSet("resembles", report.resembles);
  if (members.isReading() && !report.leads.empty() && groupOf(report) != signatureOf(result))
    report.group = signatureOf(result);
  members.addIfSet("kinds", report.kinds);
  if (members.has("rejectedNow", report.summary.has_value())) {
    RunSummary& summary = report.summary ? *report.summary : report.summary.emplace();
    listExpectations(members, summary);
    members.add("rejectedNow", summary.rejectedNow);
    members.add("rejectedWhenRecorded", summary.rejectedWhenRecorded);
  }
  members.addIfSet("quarantined", report.quarantineReason).add("seconds", report.seconds);
  members.addIfSet("corpus", report.place).addIfSet("run", report.placeInRun);
}

VerifyReport readReport(const Json& json) {
  VerifyReport report;
  CheckResult& result = report.result;
  if (json.find("verdict") == nullptr && json.find("error") != nullptr) {
    // A script that runs the shards reports only an error, if the program did not start.
    Members(json)
        .add("file", report.file)
        .add("error", result.cause)
        .addIfSet("run", report.placeInRun);
    result.verdict = Verdict::Unchecked;
  } else {
    readFromJson(json, report);
  }
  if (const Json* values = json.find("values")) {
    auto& byPath = report.values.emplace();
    for (const Json& value : values->asObject()) byPath[std::string(value.key())] = value.raw();
  }
  // JSON holds only a message's text, which begins with its file if it has one.
  if (result.cause.text.starts_with(report.file + ": ")) result.cause.file = report.file;
  result.comparesBuilds = result.comparesBuilds || result.divergence == Divergence::BetweenBuilds;
  if (report.summary && !report.summary->broken.empty()) {
    const CheckResult broken = resultOf(
        Verdict::Failed, {Failure::Kind::Expectation, {report.summary->broken.front().expected}});
    if (signatureOf(broken) == signatureOf(result)) result.failure = broken.failure;
  }
  return report;
}

}  // namespace replay
