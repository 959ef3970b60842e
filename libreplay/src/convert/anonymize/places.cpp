#include "convert/anonymize/places.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/nearest_name.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::string_view separators = ".:";

/// The start of `text`, cut between two characters.
std::string exampleOf(std::string_view text) {
  const std::string start(startOf(text, 60));
  return start.size() < text.size() ? start + "…" : start;
}

}  // namespace

std::string_view parentOf(std::string_view path) {
  const std::size_t end = path.find_last_of(separators);
  return path.substr(0, end == std::string_view::npos ? 0 : end);
}

Places::Places(const AnonymizeOptions& options, std::vector<FreeText>& unsettled)
    : unsettled_(unsettled) {
  for (const std::string& path : options.keep) choose(path, false);
  for (const std::string& path : options.blank) choose(path, true);
}

void Places::choose(const std::string& path, bool blanks) {
  using namespace place;
  constexpr std::array<std::string_view, 13> roots = {
      model,    config, metadata, startState,  commands,      rejections, markers,
      channels, state,  save,     attachments, unknownBlocks, crash};
  const std::string_view root = std::string_view(path).substr(0, path.find_first_of(separators));
  if (std::ranges::count(roots, root) == 0) {
    throw Error(ErrorCode::BadInput,
                fmt::format("the path \"{}\" does not start with a part of a replay; {}", path,
                            suggestName(root, roots)));
  }
  if (choices_.emplace(path, Choice{blanks}).first->second.blanks != blanks) {
    throw Error(ErrorCode::BadInput,
                fmt::format("\"{}\" cannot be both kept and blanked; choose one", path));
  }
  for (std::string_view part = path; !part.empty(); part = parentOf(part)) named_.emplace(part);
}

const Places::Choice* Places::choiceFor(std::string_view path) {
  if (choices_.empty()) return nullptr;
  notePath(path);
  const auto found = findNearest(choices_, path);
  if (found == choices_.end()) return nullptr;
  found->second.isUsed = true;
  return &found->second;
}

FreeText& Places::reportOf(std::string_view path) {
  auto found = positions_.find(path);
  if (found == positions_.end()) {
    found = positions_.emplace(path, unsettled_.size()).first;
    unsettled_.push_back({std::string(path)});
  }
  return unsettled_[found->second];
}

bool Places::blanksText(std::string_view path, std::string_view text) {
  constexpr std::size_t mostExamples = 4;
  if (const Choice* choice = choiceFor(path)) return choice->blanks;
  FreeText& report = reportOf(path);
  if (report.hasMore) return false;
  std::string example = exampleOf(text);
  if (std::ranges::count(report.examples, example) > 0) return false;
  report.hasMore = report.examples.size() == mostExamples;
  if (!report.hasMore) report.examples.push_back(std::move(example));
  return false;
}

bool Places::blanksBytes(std::string_view path) {
  if (const Choice* choice = choiceFor(path)) return choice->blanks;
  reportOf(path).hasBytes = true;
  return false;
}

bool Places::keeps(std::string_view path) {
  const Choice* choice = choiceFor(path);
  return choice != nullptr && !choice->blanks;
}

bool Places::blanks(std::string_view path) {
  const Choice* choice = choiceFor(path);
  return choice != nullptr && choice->blanks;
}

bool Places::awaitsRepeat(const std::string& path, const std::string& keys) {
  // The keys may yet prove to be fields, so only their own path blanks them.
  if (keeps(path) || blanksExactly(path)) return false;
  const auto [found, isNew] = repeats_.try_emplace(path, Repeat{keys});
  found->second.isRepeated = !isNew;
  found->second.differs = found->second.differs || found->second.keys != keys;
  return true;
}

bool Places::blanksExactly(std::string_view path) {
  return blanks(path) && choices_.contains(path);
}

void Places::notePath(std::string_view path) {
  if (choices_.empty()) return;
  for (; !path.empty() && !existing_.contains(path); path = parentOf(path)) existing_.emplace(path);
}

void Places::noteFields(const std::string& path, const TypeTable& types, const StructType& type) {
  if (!isNamed(path) || !structs_.insert(path).second) return;
  for (const FieldType& field : type.fields) {
    const std::string below = path + "." + field.name;
    notePath(below);
    if (field.type.kind == TypeKind::Struct || field.type.kind == TypeKind::Group)
      noteFields(below, types, types.structs()[field.type.index]);
  }
}

void Places::checkSpelling(std::string_view path, bool blanks) const {
  std::string_view missing = path.ends_with(place::keys) ? parentOf(path) : path;
  if (existing_.contains(missing)) return;
  while (!parentOf(missing).empty() && !existing_.contains(parentOf(missing)))
    missing = parentOf(missing);
  const std::string_view holder = parentOf(missing);
  if (holder.empty()) return;
  const std::string prefix = std::string(holder) + ".";
  const std::string_view name = missing.substr(prefix.size());
  std::vector<std::string_view> names;
  std::vector<std::string_view> unnamed;
  for (auto at = existing_.lower_bound(prefix); at != existing_.end() && at->starts_with(prefix);
       ++at) {
    if (parentOf(*at) != holder) continue;
    names.push_back(std::string_view(*at).substr(prefix.size()));
    if (!isNamed(*at)) unnamed.push_back(names.back());
  }
  // Another replay may have a kind, a JSON field or an attachment that this one lacks. So there a
  // path is wrong only if it is a near miss, or if the text that it missed would be kept.
  const bool isComplete = structs_.contains(holder) || missing.starts_with(place::model) ||
                          (missing.starts_with(place::config) && !names.empty());
  const auto above = findNearest(choices_, parentOf(path));
  const bool isKept = above != choices_.end() && !above->second.blanks && above->second.isUsed;
  if ((blanks && (isComplete || isKept)) ||
      nearestName(name, unnamed, std::min<std::size_t>(name.size() / 4, 2))) {
    throw Error(
        ErrorCode::BadInput,
        fmt::format("there is nothing to {} at \"{}\", since \"{}\" has no \"{}\"; {}",
                    blanks ? "blank" : "keep", path, holder, name, suggestName(name, names)));
  }
}

void Places::finish() {
  for (const auto& [path, choice] : choices_) checkSpelling(path, choice.blanks);
  for (const auto& [path, repeat] : repeats_) {
    if (repeat.differs || !repeat.isRepeated)
      reportOf(path).examples.push_back(exampleOf(repeat.keys));
  }
}

}  // namespace replay
