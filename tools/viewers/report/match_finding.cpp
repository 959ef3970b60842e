#include "report/match_finding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "edit/diff_text.h"

namespace replay::report {
namespace {

/// Such as " At tick 12 it differs in x, y and 3 more."
std::string fieldsInBrief(const Parting& parting) {
  constexpr std::size_t most = 3;
  if (!parting.fieldsTick || parting.fields.empty()) return {};
  std::vector<std::string_view> paths;
  for (const FieldDifference& field : parting.fields.listed) {
    if (paths.size() < most) paths.push_back(field.path);
  }
  const std::size_t more = parting.fields.total - paths.size();
  const std::string_view label = laterFieldsLabel(parting);
  return fmt::format(" At tick {}{} it differs in {}{}.", parting.fieldsTick->value,
                     label.empty() ? "" : fmt::format(", {},", label), fmt::join(paths, ", "),
                     more == 0 ? "" : fmt::format(" and {} more", more));
}

std::vector<Finding::Group> groupsOf(const MatchDiff& match) {
  std::vector<Finding::Group> groups;
  for (const std::vector<std::size_t>& files : match.groups) {
    const std::size_t position = groups.size();
    Finding::Group& group = groups.emplace_back();
    group.label = groupLabel(position);
    if (position > 0) group.verdict = describeParting(match, position) + ".";
    for (const std::size_t file : files)
      group.files.push_back({match.files[file].name, describePeerFile(match, match.files[file])});
  }
  for (const Parting& parting : match.partings) {
    const auto [from, odd] = parting.groups;
    std::string& verdict = groups[odd].verdict;
    verdict += " " + describeCause(parting) + fieldsInBrief(parting);
    const std::string answer = describeReproduced(parting, groupLabel(from), groupLabel(odd));
    if (!answer.empty()) verdict += " " + answer;
  }
  return groups;
}

std::string labelOfFile(const MatchDiff& match, std::size_t file) {
  const auto group = std::ranges::find_if(
      match.groups, [&](const auto& files) { return std::ranges::count(files, file) > 0; });
  return groupLabel(static_cast<std::size_t>(group - match.groups.begin()));
}

}  // namespace

Finding findingOf(const MatchDiff& match) {
  const auto [a, b] = filesToShow(match);
  Finding finding{.tone = match.equal()            ? Finding::Tone::Good
                          : match.partings.empty() ? Finding::Tone::Unknown
                                                   : Finding::Tone::Bad,
                  .headline = matchHeadline(match),
                  .remarks = matchCaveats(match),
                  .labels = std::array{labelOfFile(match, a), labelOfFile(match, b)},
                  .groups = groupsOf(match)};
  if (auto& labels = *finding.labels; labels[0] == labels[1])
    labels = {labels[0] + "1", labels[1] + "2"};
  if (!match.partings.empty()) {
    addDifferences(finding, match.partings.front());
    for (Finding::Table& table : finding.tables) {
      if (table.sort == Finding::Table::Sort::Commands)
        table.title = "The first commands to differ";
    }
    finding.tick = match.partings.front().tick;
  }
  finding.remarks.push_back(fmt::format("Below, {} and {} are shown side by side.",
                                        match.files[a].name, match.files[b].name));
  return finding;
}

std::array<std::size_t, 2> filesToShow(const MatchDiff& match) {
  if (!match.partings.empty()) return match.partings.front().shownFiles;
  const std::vector<std::size_t>& first = match.groups.front();
  return {first[0], match.groups.size() > 1 ? match.groups[1][0] : first[1]};
}

}  // namespace replay::report
