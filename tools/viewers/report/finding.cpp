#include "report/finding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"
#include "edit/diff_text.h"
#include "report/code_places.h"
#include "report/machine_paths.h"
#include "report/packing.h"
#include "verify/result.h"

namespace replay::report {
namespace {

using Sort = Finding::Table::Sort;

void addFields(Finding& finding, const FieldDifferences& fields, std::optional<Tick> fieldsTick,
               std::optional<Tick> divergentTick, bool isFromHistory = false) {
  if (!fieldsTick) return;
  finding.tables.push_back(
      {Sort::Fields,
       fieldsTick <= divergentTick
           ? "Fields that differ"
           : fmt::format(
                 "Fields that differ at a later {}, when the difference has had time to spread",
                 isFromHistory ? "tick" : "keyframe"),
       fields, fieldsTick});
}

void addLastAgreement(Finding& finding, std::optional<Tick> lastAgreeingTick) {
  if (!lastAgreeingTick) return;
  finding.remarks.push_back(
      fmt::format("The hashes last agree at tick {}.", lastAgreeingTick->value));
}

void addChannels(Finding& finding, const std::vector<std::string>& differing,
                 const std::vector<std::string>& unchecked) {
  if (!differing.empty()) {
    finding.remarks.push_back(
        fmt::format("The hash channels that differ: {}.", fmt::join(differing, ", ")));
  }
  if (!unchecked.empty()) {
    finding.remarks.push_back(
        fmt::format("Not checked: the hash channels {}.", fmt::join(unchecked, ", ")));
  }
}

std::string_view explanationOf(const PairDiff& diff) {
  if (diff.mayBeEarlier) return causeMayBeEarlier;
  switch (diff.cause) {
    case SplitCause::Setup:
      return "The two games were set up differently.";
    case SplitCause::Inputs:
      return "The two games were given different inputs.";
    case SplitCause::Simulation:
      return "The same inputs gave a different result, so the fault is in the simulation.";
    default:
      return "No command or state differs in the ticks that both have.";
  }
}

FieldDifferences rowsOf(const CommandDifferences& commands) {
  FieldDifferences rows;
  for (const CommandDifference& each : commands.listed) {
    const ShownCommand either = each.a.value_or(each.b.value_or(ShownCommand()));
    const Tick tick = std::min(either.tick, each.b.value_or(either).tick);
    std::string place = fmt::format("tick {}, {}", tick.value, either.source);
    if (each.shift != 0) {
      place +=
          fmt::format(": from here, B has {} {} {}", counted(each.shiftedCommands, "command"),
                      counted(std::abs(each.shift), "tick"), each.shift > 0 ? "later" : "earlier");
    }
    std::vector<std::string_view> paths;
    paths.reserve(each.fields.listed.size());
    for (const FieldDifference& field : each.fields.listed) paths.push_back(field.path);
    if (!paths.empty()) place += fmt::format(": differs in {}", fmt::join(paths, ", "));
    rows.add(place, each.a ? each.a->json : "null", each.b ? each.b->json : "null");
    if (each.a && each.a->json == "null") rows.listed.back().nullSide = "a";
    if (each.b && each.b->json == "null") rows.listed.back().nullSide = "b";
  }
  rows.total = commands.total;
  return rows;
}

std::string headlineOf(const PairDiff& diff) {
  const std::optional<Tick> commands = diff.firstCommandTick;
  const std::optional<Tick> states = diff.firstStateTick;
  if (commands && states && commands < states) {
    return fmt::format("The commands diverge at tick {}, and the states at tick {}",
                       commands->value, states->value);
  }
  if (states) return "The states diverge " + atTickOrBefore(*states, diff);
  if (commands) return fmt::format("The commands diverge at tick {}", commands->value);
  return "The replays differ";
}

/// Where to start showing two long values, so that the place where they differ is seen.
std::size_t excerptStart(const FieldDifference& row, std::size_t longest) {
  constexpr std::size_t lead = 20;
  const auto same =
      static_cast<std::size_t>(std::ranges::mismatch(row.a, row.b).in1 - row.a.begin());
  return same + lead < longest ? 0 : startOf(row.a, same - lead).size();
}

void writeTable(JsonWriter& out, const Finding::Table& table) {
  constexpr std::array sorts = {"fields", "suspects", "commands", "other"};
  constexpr std::size_t mostBytes = 100'000;
  JsonWriter rows;
  rows.beginArray();
  for (const FieldDifference& row : table.rows.listed) {
    // Every row is listed, but the later values of a very large table are cut shorter.
    const std::size_t longest = rows.text().size() < mostBytes ? 4000 : 60;
    rows.beginArray().value(clipped(row.path, std::max<std::size_t>(longest, 200)));
    const std::size_t start = excerptStart(row, longest);
    for (const auto& [side, value] :
         {std::pair<std::string_view, std::string_view>("a", row.a), {"b", row.b}}) {
      const bool isAbsent = value == "null" && row.nullSide != side;
      rows.value(isAbsent ? "" : (start > 0 ? "…" : "") + clipped(value.substr(start), longest));
    }
    rows.endArray();
  }
  out.beginObject().member("sort", sorts.at(static_cast<std::size_t>(table.sort)));
  out.member("title", table.title).member("tick", table.tick).member("total", table.rows.total);
  out.member("rows", packed(rows.endArray().text())).endObject();
}

}  // namespace

std::vector<Tick> Finding::ticks() const {
  std::vector<Tick> all;
  if (tick) all.push_back(*tick);
  for (const Table& table : tables) {
    if (table.sort == Sort::Fields && table.tick) all.push_back(*table.tick);
  }
  return all;
}

std::vector<std::string> Finding::paths() const {
  std::vector<std::string> all;
  for (const Table& table : tables) {
    if (table.sort != Sort::Fields && table.sort != Sort::Suspects) continue;
    for (const FieldDifference& row : table.rows.listed) all.push_back(row.path);
  }
  return all;
}

Finding findingOf(const CheckResult& verification, Message::Wording wording) {
  const Verdict verdict = verification.verdict;
  Finding finding{.headline = fmt::format("Verify: {}", nameOf(verdict)),
                  .tick = firstBadTickOf(verification),
                  .endsGame = isCrashOrHang(verdict),
                  .stack = verification.failure.stack};
  // Without a stack, the cause ends with the output.
  if (!finding.stack.empty()) finding.log = verification.failure.log;
  if (verdict == Verdict::Ok) {
    finding.tone = Finding::Tone::Good;
    finding.headline = "Verified: " + counted(verification.hashesChecked, "hash") + " reproduced";
  } else if (finding.tick) {
    finding.tone = Finding::Tone::Bad;
    finding.headline += fmt::format(" at tick {}", finding.tick->value);
  }
  if (verdict == Verdict::Diverged) {
    finding.labels = verification.comparesBuilds
                         ? std::array<std::string, 2>{"The other build", "This build"}
                         : std::array<std::string, 2>{"Recorded", "Now"};
  }
  if (!verification.cause.empty())
    finding.remarks.push_back("Found: " + verification.cause.reworded(wording).text + ".");
  if (verification.divergence == Divergence::Nondeterministic) {
    finding.remarks.emplace_back(
        "The states and pictures below are from another run, and may differ from the table.");
  }
  if (finding.tick) addLastAgreement(finding, verification.lastAgreeingTick);
  if (const auto tick = verification.agreesAgainTick) {
    finding.remarks.push_back(fmt::format("The hashes agree again at tick {}.", tick->value));
  }
  addChannels(finding, verification.channels, verification.uncheckedChannels);
  if (verification.keyframesSkipped > 0) {
    finding.remarks.push_back("Not checked: " + counted(verification.keyframesSkipped, "keyframe") +
                              ".");
  }
  for (const Message& note : verification.notes)
    finding.remarks.push_back(note.reworded(wording).text);
  for (const ShownCommand& command : verification.commandsAround) {
    if (command.tick == finding.tick) finding.commandsAtTick.push_back(command);
  }
  addFields(finding, verification.fields, verification.fieldsTick, finding.tick);
  finding.tables.push_back({Sort::Suspects, "Suspects, only a guess: what the game wrote",
                            verification.suspects, finding.tick});
  return finding;
}

Finding findingOf(const PairDiff& diff) {
  Finding finding{.tone = diff.equal() ? Finding::Tone::Good : Finding::Tone::Bad,
                  .headline = diff.equal() ? "The replays are equal" : headlineOf(diff),
                  .labels = std::array<std::string, 2>{"A", "B"}};
  if (!diff.equal() && diff.ticksCompared > 0) finding.remarks.emplace_back(explanationOf(diff));
  if (std::string answer = describeReproduced(diff, "A", "B"); !answer.empty())
    finding.remarks.push_back(std::move(answer));
  std::ranges::move(describeExtents(diff, "A", "B"), std::back_inserter(finding.remarks));
  if (diff.equal() && !diff.agree()) {
    finding.tone = Finding::Tone::Unknown;
    finding.headline =
        diff.uncheckedFrom ? uncheckedHeadline(*diff.uncheckedFrom) : "Nothing was compared";
  }
  addDifferences(finding, diff);
  return finding;
}

void addDifferences(Finding& finding, const PairDiff& diff) {
  if (diff.firstStateTick) addLastAgreement(finding, diff.lastAgreeingTick);
  addChannels(finding, diff.channels, diff.uncheckedChannels);

  // Whichever comes first is the likely cause of the other, so it leads.
  const bool commandsLead = diff.firstCommandTick &&
                            (!diff.firstStateTick || diff.firstCommandTick <= diff.firstStateTick);
  finding.tick = commandsLead ? diff.firstCommandTick : diff.firstStateTick;
  addFields(finding, diff.fields, diff.fieldsTick, diff.firstStateTick,
            diff.fieldsFrom == FieldSource::History);
  finding.tables.insert(
      commandsLead ? finding.tables.begin() : finding.tables.end(),
      {Sort::Commands, "Commands that differ", rowsOf(diff.commands), diff.firstCommandTick});
  FieldDifferences header = diff.header;
  for (FieldDifference& row : header.listed) {
    row.a = withoutMachinePaths(row.a);
    row.b = withoutMachinePaths(row.b);
  }
  finding.tables.insert(
      diff.cause == SplitCause::Setup ? finding.tables.begin() : finding.tables.end(),
      {Sort::Other, "Differences in the header", header});
  finding.tables.push_back(
      {Sort::Other, "Differences in rejections, markers and attachments", diff.notes});
}

void writeFinding(JsonWriter& out, const Finding& finding) {
  constexpr std::array tones = {"good", "unknown", "bad"};
  out.beginObject().member("tone", tones.at(static_cast<std::size_t>(finding.tone)));
  out.member("headline", finding.headline).member("tick", finding.tick);
  out.member("reproduce", withoutMachinePaths(finding.reproduce)).key("remarks").beginArray();
  for (const std::string& remark : finding.remarks)
    out.value(clipped(withoutMachinePaths(remark), 2000));
  out.endArray().key("groups").beginArray();
  for (const Finding::Group& group : finding.groups) {
    out.beginObject().member("label", group.label).member("verdict", clipped(group.verdict, 2000));
    out.key("files").beginArray();
    for (const auto& [name, about] : group.files)
      out.beginArray().value(clipped(name, 300)).value(clipped(about, 500)).endArray();
    out.endArray().endObject();
  }
  out.endArray().key("commands").beginArray();
  for (const ShownCommand& command : finding.commandsAtTick) {
    out.beginArray().value(clipped(command.source)).value(clipped(command.json, 4000)).endArray();
  }
  out.endArray().key("tables").beginArray();
  for (const Finding::Table& table : finding.tables) {
    if (!table.rows.empty()) writeTable(out, table);
  }
  writeCode(out.endArray(), finding);
  out.endObject();
}

}  // namespace replay::report
