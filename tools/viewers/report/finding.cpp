#include "report/finding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "core/text.h"
#include "report/packing.h"

namespace replay::report {
namespace {

void addStates(Finding& finding, const FieldDifferences& fields, std::optional<Tick> fieldsTick,
               std::optional<Tick> lastAgreeingTick) {
  if (lastAgreeingTick && finding.tick) {
    finding.remarks.push_back(
        fmt::format("The hashes last agree at tick {}.", lastAgreeingTick->value));
  }
  if (!fieldsTick) return;
  finding.tables.push_back({fmt::format("State at tick {}{}", fieldsTick->value,
                                        fieldsTick <= finding.tick ? "" : ", after the divergence"),
                            fields});
}

std::string_view explanationOf(SplitCause cause) {
  switch (cause) {
    case SplitCause::Setup:
      return "The two games were set up differently.";
    case SplitCause::Inputs:
      return "The two games were given different inputs.";
    case SplitCause::Simulation:
      return "The same inputs gave a different result, so the fault is in the simulation.";
    default:
      return "They agree on the commands and states of the ticks that both have.";
  }
}

FieldDifferences rowsOf(const CommandDifferences& commands) {
  FieldDifferences rows;
  for (const CommandDifference& each : commands.listed) {
    const ShownCommand either = each.a.value_or(each.b.value_or(ShownCommand()));
    rows.add(fmt::format("tick {}, {}", either.tick.value, either.source),
             each.a ? each.a->json : "null", each.b ? each.b->json : "null");
  }
  rows.total = commands.total;
  return rows;
}

}  // namespace

Finding findingOf(const CheckResult& verification) {
  Finding finding{.tick = verification.failingTick, .headingA = "Recorded", .headingB = "Now"};
  const std::string_view verdict = nameOf(verification.verdict);
  if (verification.verdict == Verdict::Ok) {
    finding.tone = Finding::Tone::Good;
    finding.headline = "Verified: " + counted(verification.hashesChecked, "hash") + " reproduced";
  } else if (finding.tick) {
    finding.tone = Finding::Tone::Bad;
    finding.headline = fmt::format("Verify: {} at tick {}", verdict, finding.tick->value);
  } else {
    finding.headline = fmt::format("Verify: {}", verdict);
  }
  if (!verification.cause.empty()) finding.remarks.push_back("Cause: " + verification.cause + ".");
  addStates(finding, verification.fields, verification.fieldsTick, verification.lastAgreeingTick);
  if (verification.divergence == Divergence::BetweenBuilds) {
    finding.headingA = "The other build";
    finding.headingB = "This build";
  }
  if (!verification.channels.empty()) {
    finding.remarks.push_back(
        fmt::format("The hash channels that differ: {}.", fmt::join(verification.channels, ", ")));
  }
  if (!verification.suspects.empty()) {
    std::vector<std::string> paths;
    for (const FieldDifference& suspect : verification.suspects.listed) {
      if (paths.size() < 5) paths.push_back(suspect.path);
    }
    finding.remarks.push_back(fmt::format("Suspects, a lead only: in that tick the game wrote {}.",
                                          fmt::join(paths, ", ")));
  }
  if (const auto tick = verification.agreesAgainTick) {
    finding.remarks.push_back(fmt::format("The hashes agree again at tick {}.", tick->value));
  }
  if (!verification.uncheckedChannels.empty()) {
    finding.remarks.push_back(fmt::format("Not checked: the hash channels {}.",
                                          fmt::join(verification.uncheckedChannels, ", ")));
  }
  if (verification.keyframesSkipped > 0) {
    finding.remarks.push_back("Not checked: " + counted(verification.keyframesSkipped, "keyframe") +
                              ".");
  }
  finding.remarks.insert(finding.remarks.end(), verification.notes.begin(),
                         verification.notes.end());
  return finding;
}

Finding findingOf(const ReplayDiff& diff) {
  if (diff.equal()) return {Finding::Tone::Good, "The replays are equal"};
  Finding finding{Finding::Tone::Bad, "The replays differ"};
  finding.tick = diff.firstStateTick ? diff.firstStateTick : diff.firstCommandTick;
  if (finding.tick) {
    finding.headline =
        fmt::format("The {} diverge at tick {}", diff.firstStateTick ? "states" : "commands",
                    finding.tick->value);
  }
  finding.remarks.emplace_back(explanationOf(diff.cause));
  if (diff.firstCommandTick && diff.firstStateTick) {
    finding.remarks.push_back(
        fmt::format("The commands first differ at tick {}.", diff.firstCommandTick->value));
  }
  addStates(finding, diff.fields, diff.fieldsTick, diff.lastAgreeingTick);
  finding.tables.push_back({"Commands", rowsOf(diff.commands)});
  finding.tables.push_back({"Header", diff.header});
  finding.tables.push_back({"Rejections, markers and attachments", diff.notes});
  return finding;
}

void writeFinding(JsonWriter& out, const Finding& finding) {
  constexpr std::size_t mostRows = 150;
  constexpr std::array tones = {"good", "unknown", "bad"};
  out.beginObject().member("tone", tones[static_cast<std::size_t>(finding.tone)]);
  out.member("headline", finding.headline).member("tick", finding.tick).key("remarks").beginArray();
  for (const std::string& remark : finding.remarks) out.value(clipped(remark, 2000));
  out.endArray().key("headings").beginArray().value(finding.headingA).value(finding.headingB);
  out.endArray().key("tables").beginArray();
  for (const auto& [title, rows] : finding.tables) {
    if (rows.empty()) continue;
    out.beginObject().member("title", title).member("total", rows.total).key("rows").beginArray();
    for (const auto& row : std::span(rows.listed).first(std::min(rows.listed.size(), mostRows))) {
      out.beginArray().value(clipped(row.path)).value(clipped(row.a, 300));
      out.value(clipped(row.b, 300)).endArray();
    }
    out.endArray().endObject();
  }
  out.endArray().endObject();
}

}  // namespace replay::report
