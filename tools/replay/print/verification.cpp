#include "cli/print/verification.h"

#include <fmt/format.h>

#include "cli/print/words.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay::cli {
namespace {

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

Verification readVerification(const Json& json) {
  const std::string cause = textIn(json, "cause") + textIn(json, "error");
  // All that a driver can say of a replay for which the program did not run.
  if (json.find("verdict") == nullptr && !cause.empty()) return {Verdict::Unchecked, cause};
  const std::optional<Verdict> verdict = verdictNamed(json.get("verdict").asString());
  if (!verdict) json.get("verdict").failExpecting("a verdict");
  Verification result{.verdict = *verdict,
                      .cause = cause,
                      .ticks = json.get("ticks").asInteger<std::int64_t>(),
                      .complete = json.get("complete").asBool(),
                      .hashesChecked = json.get("hashesChecked").asInteger<std::int64_t>(),
                      .lastAgreeingTick = tickIn(json, "lastAgreeingTick"),
                      .failingTick = tickIn(json, "failingTick"),
                      .fieldsTick = tickIn(json, "fieldsTick"),
                      .betweenBuilds = json.find("betweenBuilds") != nullptr,
                      .fromKeyframe = tickIn(json, "fromKeyframe")};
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

}  // namespace

std::string headlineOf(const VerifyReport& report) {
  const Verification& result = report.result;
  if (result.verdict == Verdict::Ok) {
    const std::int64_t checkedTo = result.lastAgreeingTick.value_or(Tick{result.ticks}).value;
    const std::string tail =
        checkedTo < result.ticks - 1 ? fmt::format(", but none after tick {}", checkedTo) : "";
    return fmt::format("ok, {}, {} checked{}", counted(result.ticks, "tick"),
                       counted(result.hashesChecked, "hash"), tail);
  }
  std::string cause = result.cause;
  if (cause.starts_with(report.file + ": ")) cause.erase(0, report.file.size() + 2);
  return headlineOf(Finding{result.verdict, cause, result.failingTick});
}

std::vector<std::string> evidenceOf(const VerifyReport& report) {
  const Verification& result = report.result;
  std::vector<std::string> lines;
  if (!result.failingTick) return lines;
  if (result.fromKeyframe) {
    lines.push_back(
        fmt::format("  It was played from the keyframe of tick {}. If it passes without "
                    "--split, run `replay synctest`.",
                    result.fromKeyframe->value));
  }
  if (result.lastAgreeingTick) {
    lines.push_back(fmt::format("  It last agrees at tick {}.", result.lastAgreeingTick->value));
  }
  if (!result.commandsAround.empty()) lines.emplace_back("  Commands around it:");
  for (const ShownCommand& command : result.commandsAround) {
    lines.push_back(fmt::format("  {} {}", command.tick == result.failingTick ? '>' : ' ',
                                formatCommand(command)));
  }
  if (!result.fieldsTick) return lines;
  lines.push_back(
      fmt::format("  {} at {}tick {} ({}):", counted(result.fields.total, "differing field"),
                  result.betweenBuilds ? "" : "the keyframe of ", result.fieldsTick->value,
                  result.betweenBuilds ? "--against -> --model" : "recorded -> now"));
  for (std::string& line : formatFields(result.fields, "    ", mostFieldsShown)) {
    lines.push_back(std::move(line));
  }
  return lines;
}

std::vector<std::string> commandsOf(const VerifyReport& report) {
  std::vector<std::string> lines;
  if (!report.reproduce.empty()) lines.push_back("  Reproduce: " + report.reproduce);
  if (!report.shrink.empty()) lines.push_back("  Shrink:    " + report.shrink);
  return lines;
}

void writeReport(JsonWriter& out, const VerifyReport& report) {
  const Verification& result = report.result;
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
  if (result.betweenBuilds) out.member("betweenBuilds", true);
  if (result.fromKeyframe) out.member("fromKeyframe", result.fromKeyframe);
  if (result.verdict != Verdict::Ok) {
    out.member(exitFor(result.verdict) == Exit::Trouble ? "error" : "cause", result.cause);
    out.member("group", signatureOf(result.finding()));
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
  if (report.place) {
    out.key("corpus").beginObject().member("position", report.place->position);
    out.member("size", report.place->total).endObject();
  }
  out.endObject();
}

VerifyReport readReport(const Json& json) {
  VerifyReport report{json.asObject().get("file").asExactText(), readVerification(json),
                      textIn(json, "reproduce"), textIn(json, "shrink")};
  if (const Json* kinds = json.find("kinds")) {
    Coverage& coverage = report.kinds.emplace();
    for (const Json& kind : kinds->asObject()) {
      coverage[std::string(kind.key())] = {kind.get("accepted").asInteger<std::uint64_t>(),
                                           kind.get("rejected").asInteger<std::uint64_t>()};
    }
  }
  if (const Json* corpus = json.find("corpus")) {
    report.place = {corpus->get("position").asInteger<std::size_t>(),
                    corpus->get("size").asInteger<std::size_t>()};
  }
  return report;
}

}  // namespace replay::cli
