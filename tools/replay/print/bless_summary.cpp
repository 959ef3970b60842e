#include "cli/print/bless_summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "cli/print/blessing.h"
#include "cli/print/quoting.h"
#include "cli/print/remedies.h"
#include "cli/print/words.h"
#include "core/text.h"

namespace replay::cli {
namespace {

/// For a change whose first field is not known.
std::string otherCauseOf(const Changes& changes) {
  if (!changes.hadHashes) return "first hashes";
  if (changes.hashes + changes.channelHashes > 0) return "the first field is not known";
  if (changes.nowRejected + changes.nowAccepted > 0) return "other commands are rejected";
  if (changes.markers > 0) return "only markers";
  if (changes.reworded > 0) return "only the reasons for rejections";
  return "only what is stored";
}

std::set<BlessEffect> effectsOf(const Changes& changes) {
  using enum BlessEffect::Kind;
  std::set<BlessEffect> effects;
  for (const MarkerMove& move : changes.markerMoves) {
    const char* how = !move.now             ? "is gone"
                      : !move.was           ? "is new"
                      : move.now > move.was ? "comes later"
                                            : "comes earlier";
    effects.insert(
        {fmt::format("marker \"{}\" {}", move.name, how), move.now ? Other : LostMarker});
  }
  for (const FieldDifference& field : changes.finalState.listed) {
    const std::string path = shapeOfPath(field.path);
    effects.insert(
        {path + " ends otherwise", path.find('[') == std::string::npos ? Field : FieldInList});
  }
  if (changes.nowRejected > 0) effects.insert({"commands are now rejected"});
  return effects;
}

/// Markers come first, and then the commonest.
std::vector<std::pair<BlessEffect, std::size_t>> mainEffects(
    const std::map<BlessEffect, std::size_t>& effects) {
  constexpr std::size_t most = 12;
  std::vector<std::pair<BlessEffect, std::size_t>> sorted(effects.begin(), effects.end());
  std::ranges::stable_sort(sorted, [](const auto& a, const auto& b) {
    return std::tie(a.first.kind, b.second) < std::tie(b.first.kind, a.second);
  });
  // Once a difference has spread, every field of every list ends otherwise.
  constexpr int mostFields = 4;
  int fields = 0;
  std::erase_if(sorted, [&](const auto& effect) {
    return effect.first.kind >= BlessEffect::Kind::Field && ++fields > mostFields;
  });
  sorted.resize(std::min(sorted.size(), most));
  return sorted;
}

}  // namespace

void BlessSummary::add(const std::string& file, const Blessing& blessing) {
  const Changes& changes = blessing.changes;
  for (const BrokenExpectation& each : blessing.summary.broken)
    broken_.emplace_back(file, each.describe());
  if (!blessing.refusal.isOk()) return addTrouble(file, headlineOf(blessing.refusal));
  ++(changes.any() ? changed_ : unchanged_);
  if (!changes.any()) return;
  // A guess at the field would split one change into several groups.
  const bool isField = changes.causeIsExact;
  const std::string cause = isField ? changes.cause : otherCauseOf(changes);
  Group& group = groups_.try_emplace(cause, Group{cause, isField}).first->second;
  const auto isOneSided = [](const MarkerMove& move) { return !move.was || !move.now; };
  group.members.push_back({file, summaryOf(changes), formatOutcomeChanges(changes),
                           std::ranges::any_of(changes.markerMoves, isOneSided)});
  if (!changes.hadHashes) return;
  for (const BlessEffect& effect : effectsOf(changes)) ++group.effects[effect];
}

void BlessSummary::addTrouble(const std::string& file, const Message& message) {
  refused_.emplace_back(file, forUser(message));
}

std::vector<BlessSummary::Group> BlessSummary::largestFirst() const {
  std::vector<Group> groups;
  groups.reserve(groups_.size());
  for (const auto& [cause, group] : groups_) groups.push_back(group);
  std::ranges::stable_sort(groups, std::greater(),
                           [](const Group& group) { return group.members.size(); });
  for (Group& group : groups)
    std::stable_partition(group.members.begin(), group.members.end(),
                          std::mem_fn(&Member::gainsOrLosesMarker));
  return groups;
}

std::string BlessSummary::totals(bool isDryRun) const {
  std::string text = fmt::format("{}: {} {}, {} unchanged",
                                 counted(changed_ + unchanged_ + refused_.size(), "replay"),
                                 changed_, isDryRun ? "would be blessed" : "blessed", unchanged_);
  if (!refused_.empty()) text += fmt::format(", {} refused", refused_.size());
  if (!broken_.empty()) text += fmt::format("; {} broken", counted(broken_.size(), "expectation"));
  return text;
}

void BlessSummary::print(Console& console, bool isDryRun) const {
  if (changed_ + unchanged_ + refused_.size() < 2) return;
  for (const Group& group : largestFirst()) {
    console.line("");
    const char* lead = group.isField ? "first changed: " : "";
    console.line(
        fmt::format("{}{} ({})", lead, group.cause, counted(group.members.size(), "replay")),
        Tone::Heading);
    console.line("  such as " + group.members.front().file);
    for (const auto& [effect, count] : mainEffects(group.effects))
      console.line(fmt::format("  in {}: {}", count, shortened(effect.text)));
  }
  console.line("");
  console.line(totals(isDryRun), broken_.empty() && refused_.empty() ? Tone::Good : Tone::Bad);
}

std::string BlessSummary::markdown(bool isDryRun) const {
  constexpr std::size_t mostMembers = 20;
  std::string text = fmt::format("## {}\n", totals(isDryRun));
  for (const auto& [title, findings] :
       {std::pair("Broken expectations", &broken_), {"Not blessed", &refused_}}) {
    if (!findings->empty()) text += fmt::format("\n### {}\n\n", title);
    for (const auto& [file, problem] : *findings)
      text += fmt::format("- {}: {}\n", codeSpan(file), codeSpan(problem));
  }
  for (const Group& group : largestFirst()) {
    const char* lead = group.isField ? "First changed: " : "Changed: ";
    text += fmt::format("\n### {}{} ({})\n\n", lead,
                        group.isField ? codeSpan(group.cause) : group.cause,
                        counted(group.members.size(), "replay"));
    for (const auto& [effect, count] : mainEffects(group.effects))
      text += fmt::format("- In {}: {}\n", count, codeSpan(shortened(effect.text)));
    text += "\n<details><summary>The replays</summary>\n\n";
    const std::size_t shown = std::min(group.members.size(), mostMembers);
    for (const Member& member : std::span(group.members).first(shown)) {
      text += fmt::format("- {}: {}\n", codeSpan(member.file), member.summary);
      for (const std::string& line : member.details) text += "  - " + codeSpan(line) + "\n";
    }
    if (shown < group.members.size())
      text += fmt::format("- and {} more\n", group.members.size() - shown);
    text += "\n</details>\n";
  }
  return text;
}

}  // namespace replay::cli
