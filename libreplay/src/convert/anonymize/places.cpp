#include "convert/anonymize/places.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::string_view separators = ".:";

/// The start of `text`, cut between two characters.
std::string exampleOf(std::string_view text) {
  std::size_t end = 60;
  if (text.size() <= end) return std::string(text);
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return std::string(text.substr(0, end)) + "…";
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
  constexpr std::array<std::string_view, 12> roots = {
      model,   config,   metadata, startState, commands,    rejections,
      markers, channels, state,    save,       attachments, unknownBlocks};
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

bool Places::blanksExactly(std::string_view path) {
  const Choice* choice = choiceFor(path);
  return choice != nullptr && choice->blanks && choices_.contains(path);
}

void Places::checkAllBlanked() const {
  for (const auto& [path, choice] : choices_) {
    const auto above = findNearest(choices_, parentOf(path));
    if (!choice.blanks || choice.isUsed || above == choices_.end()) continue;
    if (above->second.blanks || !above->second.isUsed) continue;
    throw Error(ErrorCode::BadInput,
                fmt::format("there is nothing to blank at \"{}\", and all else in \"{}\" would "
                            "be kept; correct the path, or leave it out",
                            path, above->first));
  }
}

}  // namespace replay
