#include "verify/suspects.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/floats.h"
#include "core/parse_number.h"
#include "verify/result.h"

namespace replay {
namespace {

/// `workers[id=17].x` gives `workers[id=17]`.
std::string_view objectOf(std::string_view path) { return path.substr(0, path.find(']') + 1); }

/// For a number, by how much it changed. For anything else, the new value.
std::string changeOf(const FieldDifference& write) {
  const std::optional<double> before = parseDecimal<double>(write.a);
  const std::optional<double> after = parseDecimal<double>(write.b);
  constexpr std::size_t longestKept = 40;
  return before && after ? std::to_string(*after - *before) : write.b.substr(0, longestKept);
}

/// Whether a command holds the object's id as a value, or the field's name as a key or a value.
bool isNamedBy(std::string_view path, std::string_view command) {
  const auto holds = [&](const std::string& text) {
    return command.find(text) != std::string_view::npos;
  };
  if (const std::size_t start = path.find("[id="); start != std::string_view::npos) {
    const std::string id(path.substr(start + 4, path.find(']', start) - start - 4));
    if (holds(":" + id + ",") || holds(":" + id + "}") || holds('"' + id + '"')) return true;
  }
  return holds('"' + std::string(path.substr(path.rfind('.') + 1)) + '"');
}

}  // namespace

std::int64_t SuspectFinder::ticksToWatch(std::size_t viewBytes) {
  constexpr std::size_t budgetBytes = 1 << 20;
  return static_cast<std::int64_t>(
      std::min<std::size_t>(budgetBytes / (viewBytes + 1), mostTicksWatched));
}

void SuspectFinder::watch(const Schema& schema, Buffer view) {
  const FieldDifferences writes =
      previous_ ? writesBetween(schema, *previous_, view, mostRankedFields) : FieldDifferences();
  for (const FieldDifference& write : writes.listed) {
    const std::string shape = shapeOfPath(write.path);
    const int count = ++changes_[shape][changeOf(write)];
    if (count <= 2) uniqueChanges_[shape] += count == 1 ? 1 : -1;
  }
  previous_ = std::move(view);
}

void SuspectFinder::watchDivergence(const Schema& schema, Bytes view, bool includesStart) {
  if (!previous_) return;
  writes_ = writesBetween(schema, *previous_, view, mostRankedFields);
  writesInTick_ = writes_.listed.size();
  if (!includesStart) return;
  std::set<std::string> known;
  for (const FieldDifference& write : writes_.listed) known.insert(write.path);
  for (FieldDifference& field :
       writesBetween(schema, std::nullopt, view, mostRankedFields).listed) {
    if (known.contains(field.path)) continue;
    writes_.listed.push_back(std::move(field));
    ++writes_.total;
  }
}

// A changed rule shows the first time that it applies, so its write is unlike those in the ticks
// before. But a field such as a random number's state changes in a new way every time.
double SuspectFinder::expectedCountOf(const FieldDifference& write) const {
  const std::string shape = shapeOfPath(write.path);
  const auto changes = changes_.find(shape);
  if (changes == changes_.end()) return 0;
  const auto same = changes->second.find(changeOf(write));
  return same != changes->second.end() ? 2 * same->second + 2 : uniqueChanges_.at(shape);
}

FieldDifferences SuspectFinder::suspectsFor(const CheckResult& diverged) const {
  std::map<std::string_view, const FieldDifference*> laterByPath;
  std::set<std::string_view> laterObjects;
  for (const FieldDifference& field : diverged.fields.listed) {
    laterByPath.emplace(field.path, &field);
    if (!objectOf(field.path).empty()) laterObjects.insert(objectOf(field.path));
  }
  std::vector<std::pair<double, std::size_t>> scores;
  for (const FieldDifference& write : writes_.listed) {
    double score = -std::log2(1 + expectedCountOf(write)) - (scores.size() < writesInTick_ ? 0 : 1);
    if (const auto later = laterByPath.find(write.path); later != laterByPath.end()) {
      // If the game has not written it again since, the difference that is seen there began here.
      score += later->second->b == write.b ? 4 : 1.5;
      // The less the difference has spread by then, the more it says.
      score += 4.0 / static_cast<double>(diverged.fields.total);
    } else if (laterObjects.contains(objectOf(write.path))) {
      score += 0.5;
    }
    const auto namesIt = [&](const ShownCommand& command) {
      return command.tick == diverged.failingTick && isNamedBy(write.path, command.json);
    };
    if (std::ranges::any_of(diverged.commandsAround, namesIt)) score += 1;
    scores.emplace_back(-score, scores.size());
  }
  std::ranges::sort(scores);
  FieldDifferences suspects{.total = writes_.total};
  for (const auto& [score, index] :
       std::span(scores).first(std::min(scores.size(), FieldDifferences::mostListed))) {
    suspects.listed.push_back(writes_.listed[index]);
  }
  return suspects;
}

}  // namespace replay
