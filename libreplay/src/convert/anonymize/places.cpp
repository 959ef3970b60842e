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

Places::Path::Choice Places::choiceFor(const Path& path) {
  using enum Path::Choice;
  if (choices_.empty()) return None;
  if (path.choice_ != Unknown) return path.choice_;
  notePath(path.text_);
  const auto found = findNearest(choices_, path.text_);
  if (found == choices_.end()) return path.choice_ = None;
  found->second.isUsed = true;
  if (!found->second.blanks) return path.choice_ = Keep;
  return path.choice_ = found->first == path.text_ ? Blank : BlankAbove;
}

FreeText& Places::reportOf(const Path& path) {
  if (!path.report_) {
    const auto [found, isNew] = positions_.try_emplace(path.text_, unsettled_.size());
    if (isNew) unsettled_.push_back({path.text_});
    path.report_ = found->second;
  }
  return unsettled_[*path.report_];
}

bool Places::blanksText(const Path& path, std::string_view text) {
  constexpr std::size_t mostExamples = 4;
  if (choiceFor(path) != Path::Choice::None) return blanks(path);
  FreeText& report = reportOf(path);
  if (report.hasMore) return false;
  std::string example = exampleOf(text);
  if (std::ranges::count(report.examples, example) > 0) return false;
  report.hasMore = report.examples.size() == mostExamples;
  if (!report.hasMore) report.examples.push_back(std::move(example));
  return false;
}

bool Places::blanksBytes(const Path& path) {
  if (choiceFor(path) != Path::Choice::None) return blanks(path);
  reportOf(path).hasBytes = true;
  return false;
}

bool Places::isDoneWith(const Path& path) {
  return keeps(path) || (path.report_ && unsettled_[*path.report_].hasMore);
}

bool Places::keeps(const Path& path) { return choiceFor(path) == Path::Choice::Keep; }

bool Places::blanks(const Path& path) {
  return blanksExactly(path) || choiceFor(path) == Path::Choice::BlankAbove;
}

bool Places::awaitsRepeat(const Path& path, const std::string& keys) {
  // The keys may yet prove to be fields, so only their own path blanks them.
  if (keeps(path) || blanksExactly(path)) return false;
  const auto [found, isNew] = repeats_.try_emplace(path.text_);
  if (isNew) found->second.keys = keys;
  found->second.isRepeated = !isNew;
  found->second.differs = found->second.differs || found->second.keys != keys;
  return true;
}

bool Places::blanksExactly(const Path& path) { return choiceFor(path) == Path::Choice::Blank; }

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

void Places::checkSpelling(std::string_view path, bool blanks) {
  std::string_view missing = path.ends_with(place::keys) ? parentOf(path) : path;
  if (existing_.contains(missing)) return;
  while (!parentOf(missing).empty() && !existing_.contains(parentOf(missing)))
    missing = parentOf(missing);
  const std::string_view holder = parentOf(missing);
  if (holder.empty()) return;
  const std::string prefix = std::string(holder) + ".";
  const std::string_view name = missing.substr(prefix.size());
  const auto isInHolder = [&](auto at) { return at != existing_.end() && at->starts_with(prefix); };
  const auto first = existing_.lower_bound(prefix);
  // Another replay may have a kind, a JSON field or an attachment that this one lacks. So there a
  // path is wrong only if it is a near miss, or if the text that it missed would be kept.
  const bool isComplete = structs_.contains(holder) || missing.starts_with(place::model) ||
                          (missing.starts_with(place::config) && isInHolder(first));
  const auto above = findNearest(choices_, parentOf(path));
  const bool isKept = above != choices_.end() && !above->second.blanks && above->second.isUsed;
  const bool isWrong = blanks && (isComplete || isKept);
  // Each search reads all of the holder's places. The place that a near miss meant is listed
  // anyway.
  constexpr std::size_t mostSearched = 250'000;
  if (!isWrong && searchedPlaces_ > mostSearched) return;
  std::vector<std::string_view> names;
  std::vector<std::string_view> unnamed;
  for (auto at = first; isInHolder(at); ++at, ++searchedPlaces_) {
    if (parentOf(*at) != holder) continue;
    names.push_back(std::string_view(*at).substr(prefix.size()));
    if (!isNamed(*at)) unnamed.push_back(names.back());
  }
  if (isWrong || nearestName(name, unnamed, std::min<std::size_t>(name.size() / 4, 2))) {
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
