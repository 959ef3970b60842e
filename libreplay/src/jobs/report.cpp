#include "jobs/report.h"

#include <fmt/format.h>

#include "core/compare.h"
#include "core/value_json.h"
#include "edit/expression.h"

namespace replay {
namespace {

/// The members that are true for a kind of divergence, and otherwise left out.
constexpr std::array<std::pair<Divergence, std::string_view>, 3> divergenceKeys = {
    {{Divergence::KeyframeOnly, "keyframeOnly"},
     {Divergence::Nondeterministic, "nondeterministic"},
     {Divergence::BetweenBuilds, "betweenBuilds"}}};

std::int64_t countIn(const Json& json, std::string_view key) {
  const Json* count = json.find(key);
  return count != nullptr ? count->asInteger<std::int64_t>() : 0;
}

std::optional<Tick> tickIn(const Json& json, std::string_view key) {
  const Json* tick = json.find(key);
  if (tick == nullptr || tick->is(Json::Type::Null)) return std::nullopt;
  return Tick{tick->asInteger<std::int64_t>()};
}

std::string textIn(const Json& json, std::string_view key) {
  const Json* text = json.find(key);
  return text != nullptr ? text->asExactText() : "";
}

std::string compact(const Json& json) {
  JsonWriter out;
  writeJson(out, json);
  return out.text();
}

CheckResult readResult(const Json& json) {
  Message cause = textIn(json, "cause") + textIn(json, "error");
  // JSON holds only a message's text, which begins with its file if it has one.
  if (const std::string file = textIn(json, "file"); cause.text.starts_with(file + ": "))
    cause.file = file;
  const std::vector<std::string> notes = readTexts(json, "notes");
  // A script that runs the shards reports only an error, if the program did not start.
  if (json.find("verdict") == nullptr && !cause.empty()) return {Verdict::Unchecked, cause};
  const std::optional<Verdict> verdict = verdictNamed(json.get("verdict").asString());
  if (!verdict) json.get("verdict").failExpecting("a verdict");
  CheckResult result{.verdict = *verdict,
                     .cause = cause,
                     .failingTick = tickIn(json, "failingTick"),
                     .fieldsTick = tickIn(json, "fieldsTick"),
                     .lastAgreeingTick = tickIn(json, "lastAgreeingTick"),
                     .agreesAgainTick = tickIn(json, "agreesAgainTick"),
                     .ticks = json.get("ticks").asInteger<std::int64_t>(),
                     .complete = json.get("complete").asBool(),
                     .hashesChecked = json.get("hashesChecked").asInteger<std::int64_t>(),
                     .keyframesChecked = countIn(json, "keyframesChecked"),
                     .keyframesSkipped = countIn(json, "keyframesSkipped"),
                     .uncheckedChannels = readTexts(json, "uncheckedChannels"),
                     .notes = {notes.begin(), notes.end()},
                     .channels = readTexts(json, "channels")};
  if (json.find("group") != nullptr)
    result.failure = {Failure::Kind::Merged, {textIn(json, "group")}};
  if (const Json* suspects = json.find("suspects")) {
    for (const Json& each : suspects->asArray()) {
      result.suspects.listed.push_back({each.get("path").asExactText(), compact(each.get("before")),
                                        compact(each.get("after"))});
    }
    result.suspects.total = countIn(json, "suspectCount");
  }
  for (const auto& [divergence, key] : divergenceKeys) {
    if (json.find(key) != nullptr) result.divergence = divergence;
  }
  result.comparesBuilds =
      result.divergence == Divergence::BetweenBuilds || json.find("comparesBuilds") != nullptr;
  for (const Json& field : json.get("fields").asArray()) {
    const Json* ulps = field.find("ulps");
    result.fields.listed.push_back(
        {field.get("path").asExactText(), compact(field.get("a")), compact(field.get("b")),
         ulps != nullptr ? std::optional(ulps->asInteger<std::uint64_t>()) : std::nullopt});
  }
  result.fields.total = json.get("fieldCount").asInteger<std::size_t>();
  for (const Json& command : json.get("commandsAround").asArray()) {
    const Json* rejection = command.find("rejected");
    result.commandsAround.push_back(
        {{command.get("tick").asInteger<std::int64_t>()},
         command.get("source").asExactText(),
         compact(command.get("command")),
         rejection != nullptr ? std::optional(rejection->asExactText()) : std::nullopt});
  }
  return result;
}

std::optional<Outcomes> readOutcomes(const Json& json) {
  if (json.find("rejectedNow") == nullptr) return std::nullopt;
  const auto shareIn = [&](std::string_view key) {
    return Share{countIn(json.get(key), "rejected"), countIn(json.get(key), "commands")};
  };
  Outcomes outcomes{.expectationsMet = countIn(json, "expectationsMet"),
                    .rejectedNow = shareIn("rejectedNow"),
                    .rejectedWhenRecorded = shareIn("rejectedWhenRecorded")};
  if (const Json* broken = json.find("brokenExpectations")) {
    for (const Json& each : broken->asArray()) {
      outcomes.broken.push_back({textIn(each, "place"), textIn(each, "expected"),
                                 textIn(each, "actual"), Tick{countIn(each, "tick")}});
    }
  }
  return outcomes;
}

std::optional<VerifyReport::Place> placeIn(const Json& json, std::string_view key) {
  const Json* found = json.find(key);
  if (found == nullptr) return std::nullopt;
  const VerifyReport::Place place{found->get("position").asInteger<std::uint32_t>(),
                                  found->get("size").asInteger<std::uint32_t>()};
  if (place.position >= place.total) found->failExpecting("a position below the size");
  return place;
}

void writePlace(JsonWriter& out, std::string_view key, std::optional<VerifyReport::Place> place) {
  if (!place) return;
  out.key(key).beginObject().member("position", place->position);
  out.member("size", place->total).endObject();
}

}  // namespace

void writeCommand(JsonWriter& out, const ShownCommand& command) {
  out.beginObject().member("tick", command.tick).key("source").exactText(command.source);
  out.key("command").raw(command.json);
  if (command.rejection) out.key("rejected").exactText(*command.rejection);
  out.endObject();
}

void writeTexts(JsonWriter& out, std::string_view key, std::span<const std::string> texts) {
  if (texts.empty()) return;
  out.key(key).beginArray();
  for (const std::string& text : texts) out.exactText(text);
  out.endArray();
}

void writeNotes(JsonWriter& out, std::span<const Message> notes, Message::Wording wording) {
  std::vector<std::string> texts;
  for (const Message& note : notes) texts.push_back(note.reworded(wording).text);
  writeTexts(out, "notes", texts);
}

std::vector<std::string> readTexts(const Json& json, std::string_view key) {
  std::vector<std::string> texts;
  if (const Json* list = json.find(key)) {
    for (const Json& text : list->asArray()) texts.push_back(text.asExactText());
  }
  return texts;
}

void writeExpectations(JsonWriter& out, const Outcomes& outcomes) {
  if (outcomes.expectationsMet == 0 && outcomes.broken.empty()) return;
  out.member("expectationsMet", outcomes.expectationsMet).key("brokenExpectations").beginArray();
  for (const BrokenExpectation& each : outcomes.broken) {
    out.beginObject().member("expected", each.expected).member("actual", each.actual);
    out.member("tick", each.tick).member("place", each.place).endObject();
  }
  out.endArray();
}

void writeShare(JsonWriter& out, std::string_view key, Share share) {
  out.key(key).beginObject().member("rejected", share.rejected);
  out.member("commands", share.commands).endObject();
}

void writeReport(JsonWriter& out, const VerifyReport& report, Message::Wording wording) {
  const CheckResult& result = report.result;
  out.beginObject().member("file", report.file);
  out.member("verdict", nameOf(result.verdict)).member("ticks", result.ticks);
  out.member("hashesChecked", result.hashesChecked);
  out.member("lastAgreeingTick", result.lastAgreeingTick);
  out.member("firstDivergentTick",
             result.verdict == Verdict::Diverged ? result.failingTick : std::nullopt);
  out.member("failingTick", result.failingTick);
  writeDifferences(out.key("fields"), result.fields);
  out.member("fieldCount", result.fields.total).member("fieldsTick", result.fieldsTick);
  out.member("complete", result.complete && result.verdict != Verdict::Corrupt)
      .key("commandsAround")
      .beginArray();
  for (const ShownCommand& command : result.commandsAround) writeCommand(out, command);
  out.endArray();
  out.member("keyframesChecked", result.keyframesChecked);
  if (result.keyframesSkipped > 0) out.member("keyframesSkipped", result.keyframesSkipped);
  writeTexts(out, "uncheckedChannels", result.uncheckedChannels);
  writeNotes(out, result.notes, wording);
  writeTexts(out, "channels", result.channels);
  if (!result.suspects.empty()) {
    out.member("suspectCount", result.suspects.total).key("suspects").beginArray();
    for (const FieldDifference& suspect : result.suspects.listed) {
      out.beginObject()
          .member("path", suspect.path)
          .key("before")
          .raw(suspect.a)
          .key("after")
          .raw(suspect.b)
          .endObject();
    }
    out.endArray();
  }
  if (result.agreesAgainTick) out.member("agreesAgainTick", result.agreesAgainTick);
  for (const auto& [divergence, key] : divergenceKeys) {
    if (result.divergence == divergence) out.member(key, true);
  }
  if (result.comparesBuilds && result.divergence != Divergence::BetweenBuilds)
    out.member("comparesBuilds", true);
  if (report.fromKeyframe) out.member("fromKeyframe", report.fromKeyframe);
  if (result.verdict != Verdict::Ok) {
    const bool wasChecked = isFailure(result.verdict) || result.verdict == Verdict::Incomplete;
    out.member(wasChecked ? "cause" : "error", result.cause.reworded(wording).text);
    out.member("group", signatureOf(result));
  }
  if (!report.reproduce.empty()) out.member("reproduce", report.reproduce);
  if (!report.shrink.empty()) out.member("shrink", report.shrink);
  if (report.kinds) {
    out.key("kinds").beginObject();
    for (const auto& [kind, use] : *report.kinds) {
      out.key(kind).beginObject().member("accepted", use.accepted);
      out.member("rejected", use.rejected).endObject();
    }
    out.endObject();
  }
  if (report.outcomes) {
    writeExpectations(out, *report.outcomes);
    writeShare(out, "rejectedNow", report.outcomes->rejectedNow);
    writeShare(out, "rejectedWhenRecorded", report.outcomes->rejectedWhenRecorded);
  }
  if (!report.quarantineReason.empty()) out.member("quarantined", report.quarantineReason);
  out.key("seconds").raw(fmt::format("{:.6f}", report.seconds));
  writePlace(out, "corpus", report.place);
  writePlace(out, "run", report.placeInRun);
  out.endObject();
}

VerifyReport readReport(const Json& json) {
  VerifyReport report{json.asObject().get("file").asExactText(), readResult(json),
                      tickIn(json, "fromKeyframe"), textIn(json, "reproduce"),
                      textIn(json, "shrink")};
  if (const Json* kinds = json.find("kinds")) {
    Coverage& coverage = report.kinds.emplace();
    for (const Json& kind : kinds->asObject()) {
      coverage[std::string(kind.key())] = {kind.get("accepted").asInteger<std::uint64_t>(),
                                           kind.get("rejected").asInteger<std::uint64_t>()};
    }
  }
  report.place = placeIn(json, "corpus");
  report.placeInRun = placeIn(json, "run");
  report.outcomes = readOutcomes(json);
  if (report.outcomes && !report.outcomes->broken.empty()) {
    const CheckResult broken = resultOf(
        Verdict::Failed, {Failure::Kind::Expectation, {report.outcomes->broken.front().expected}});
    if (signatureOf(broken) == signatureOf(report.result)) report.result.failure = broken.failure;
  }
  report.quarantineReason = textIn(json, "quarantined");
  if (const Json* seconds = json.find("seconds"))
    report.seconds = parseExactNumber(seconds->numberText()).value_or(ExactNumber()).rounded;
  return report;
}

}  // namespace replay
