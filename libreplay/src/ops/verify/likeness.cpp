#include "ops/verify/likeness.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "core/floats.h"
#include "core/parse_number.h"

namespace replay {
namespace {

/// A finer signature: every kind of field that differs first, and how far off the first one is.
std::string symptomsOf(const CheckResult& result) {
  if (!hasExactFields(result)) return signatureOf(result);
  std::set<std::string> shapes;
  for (const FieldDifference& field : result.fields.listed) shapes.insert(shapeOfPath(field.path));
  const std::optional<double> a = parseDecimal<double>(result.fields.listed.front().a);
  const std::optional<double> b = parseDecimal<double>(result.fields.listed.front().b);
  return fmt::format("{} {} {}", signatureOf(result), fmt::join(shapes, " "), a && b ? *b - *a : 0);
}

bool isAtSameLine(const Lead& a, const Lead& b) {
  return a.place().line > 0 && a.place().line == b.place().line && a.place().file == b.place().file;
}

bool namesChangedLine(const VerifyReport& report) {
  return report.leadOfGroup() != nullptr && report.leadOfGroup()->isChanged;
}

/// The report whose group a traced one joins, or null.
const VerifyReport* surerThan(const VerifyReport& report, std::span<VerifyReport* const> traced) {
  if (report.leads.empty() || namesChangedLine(report)) return nullptr;
  for (const Lead& lead : report.leads) {
    for (const VerifyReport* other : traced)
      if (namesChangedLine(*other) && isAtSameLine(lead, other->leads.front())) return other;
  }
  for (const VerifyReport* other : traced) {
    if (other == &report || !report.leads.front().isGuess) break;
    if (!other->leads.empty() && isAtSameLine(report.leads.front(), other->leads.front()))
      return other;
  }
  return nullptr;
}

}  // namespace

std::vector<std::size_t> chooseUnlike(std::span<VerifyReport* const> reports, std::size_t most) {
  // The signatures take turns, and a repeat of any symptoms comes after all that are new.
  std::map<std::string, std::size_t> bySymptoms;
  std::map<std::pair<std::size_t, std::string>, std::size_t> bySignature;
  std::vector<std::pair<std::size_t, std::size_t>> turns;
  for (const VerifyReport* report : reports) {
    const std::size_t repeats = bySymptoms[symptomsOf(report->result)]++;
    turns.emplace_back(repeats, bySignature[{repeats, signatureOf(report->result)}]++);
  }
  std::vector<std::size_t> chosen(reports.size());
  std::iota(chosen.begin(), chosen.end(), 0);
  std::ranges::stable_sort(chosen, {}, [&](std::size_t position) { return turns[position]; });
  chosen.resize(std::min(chosen.size(), most));
  std::ranges::sort(chosen);
  return chosen;
}

void groupWithTraced(std::span<VerifyReport* const> reports, std::span<const std::size_t> traced) {
  std::vector<VerifyReport*> withLeads;
  for (const std::size_t position : traced) withLeads.push_back(reports[position]);
  for (VerifyReport* report : withLeads)
    if (const VerifyReport* surer = surerThan(*report, withLeads)) report->group = groupOf(*surer);
  // For a signature or symptoms: the first traced report, or null if the traced ones disagree.
  std::map<std::string, const VerifyReport*> examples;
  for (const std::size_t position : traced) {
    const VerifyReport* report = reports[position];
    for (const std::string& key : {symptomsOf(report->result), signatureOf(report->result)}) {
      const VerifyReport*& example = examples.try_emplace(key, report).first->second;
      if (example != nullptr && groupOf(*example) != groupOf(*report)) example = nullptr;
    }
  }
  for (std::size_t position = 0; position < reports.size(); ++position) {
    VerifyReport& report = *reports[position];
    if (std::ranges::count(traced, position) > 0 || !hasExactFields(report.result)) continue;
    const std::string symptoms = symptomsOf(report.result);
    const VerifyReport* example =
        examples[examples.contains(symptoms) ? symptoms : signatureOf(report.result)];
    if (example == nullptr || groupOf(*example) == signatureOf(report.result)) continue;
    report.group = groupOf(*example);
    report.resembles = example->file;
  }
}

}  // namespace replay
