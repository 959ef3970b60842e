#include "hosts/answer_filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/error_from.h"

namespace replay {
namespace {

constexpr std::size_t npos = std::string_view::npos;

bool has(const Json& object, std::string_view member) { return object.find(member) != nullptr; }

/// Where the object opens that `line` ends with.
std::size_t startOfLastObject(std::string_view line) {
  int depth = 0;
  bool isInString = false;
  for (std::size_t at = line.size(); at-- > 0;) {
    if (line[at] == '"') {
      const std::size_t backslashes = at - (line.substr(0, at).find_last_not_of('\\') + 1);
      if (backslashes % 2 == 0) isInString = !isInString;
    }
    if (isInString) continue;
    if (line[at] == '}') ++depth;
    if (line[at] == '{' && --depth == 0) return at;
  }
  return npos;
}

/// A log's entry may have an "error" too, but then among members that the protocol does not know.
bool isPlainError(const Json& object) {
  for (const Json& member : object) {
    const std::string_view key = member.key();
    if (key != "error" && key != "tick" && key != "protocol" && key != "stack") return false;
  }
  return has(object, "error");
}

bool hasUnknownMember(const Json& object, const Expected& expected) {
  constexpr std::array ofSteps = {
      "tick", "rejections", "markers", "hashes", "brokenInvariant", "savedGames", "hashDigest"};
  for (const Json& member : object) {
    const std::string_view key = member.key();
    if (key == expected.member || key == "error") continue;
    if (!expected.tick || std::ranges::find(ofSteps, key) == ofSteps.end()) return true;
  }
  return false;
}

bool isOfTick(const Json& object, Tick tick) {
  const Json* given = object.find("tick");
  const std::string text = std::to_string(tick.value);
  return given != nullptr && (given->raw() == text || given->raw() == '"' + text + '"');
}

}  // namespace

std::string_view bareLine(std::string_view line) {
  constexpr std::string_view blanks = " \t\r";
  line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
  return line.substr(0, line.find_last_not_of(blanks) + 1);
}

std::string excerpt(std::string_view line) {
  constexpr std::size_t longest = 200;
  return std::string(line.substr(0, longest)) + (line.size() > longest ? "..." : "");
}

const Json* AnswerFilter::objectIn(std::string_view line) {
  line = bareLine(line);
  if (!line.ends_with('}')) return nullptr;
  const Json* object = document_.tryParse(line);
  followsText_ = object == nullptr;
  if (object != nullptr) return object;
  const std::size_t start = startOfLastObject(line);
  return start != npos ? document_.tryParse(line.substr(start)) : nullptr;
}

AnswerFilter::Fit AnswerFilter::judge(const Json& object, const Expected& expected, bool isShared) {
  const auto propose = [&](bool isExact) {
    noteSkipped(std::exchange(candidate_, object.raw()));
    isCandidateExact_ = isExact;
    return Fit::Candidate;
  };
  if (!has(object, expected.member)) {
    if (!isPlainError(object)) return Fit::None;
    if (!isShared) return Fit::Answer;
    // In a batch of steps, a further error may belong to a later tick.
    return expected.tick && hasCandidate() ? Fit::None : propose(false);
  }
  // A banner may name some other protocol, and a game may log the request.
  if (expected.member == "protocol") {
    return has(object, "name") || has(object, "error") ? Fit::Answer : Fit::None;
  }
  if (expected.tick && !has(object, "tick")) return Fit::None;
  if (!isShared) return Fit::Answer;
  const bool isExact = !hasUnknownMember(object, expected) || extended_.contains(expected.member);
  if (expected.tick && hasCandidate() && isOfTick(object, *expected.tick + 1)) {
    return Fit::NextAnswer;
  }
  if (isExact && !followsText_) return Fit::Answer;
  return !expected.tick || isOfTick(object, *expected.tick) ? propose(isExact) : Fit::None;
}

const Json& AnswerFilter::takeCandidate(const Expected& expected) {
  const Json& object = document_.parse(std::exchange(candidate_, {}));
  if (has(object, expected.member) && !isCandidateExact_) extended_.emplace(expected.member);
  return object;
}

void AnswerFilter::settle() {
  if (hasCandidate()) noteSkipped(std::exchange(candidate_, {}));
  suspect_.clear();
}

std::string AnswerFilter::skipped() const {
  return hasCandidate() ? skipped_ + excerpt(candidate_) + '\n' : skipped_;
}

void AnswerFilter::noteSkipped(std::string_view line) {
  constexpr std::size_t keptBytes = 4096;
  if (line.empty()) return;
  if (skipped_.size() > 2 * keptBytes) skipped_.erase(0, skipped_.size() - keptBytes);
  skipped_.append(excerpt(line)).push_back('\n');
}

void AnswerFilter::skip(std::string_view line, const Expected& expected) {
  line = bareLine(line);
  noteSkipped(line);
  if (line.find('{') == npos) return;
  const auto mentions = [&](std::string_view word) { return line.find(word) != npos ? 1 : 0; };
  const int suspicion = (line.starts_with('{') ? 2 : 0) + mentions(expected.member) +
                        mentions("error") + (expected.tick ? mentions("tick") : 0);
  if (!suspect_.empty() && suspicion <= suspicion_) return;
  suspect_ = line;
  suspicion_ = suspicion;
}

const Json& AnswerFilter::takeSuspect() {
  const std::string line = std::exchange(suspect_, {});
  const Json* object = line.starts_with('{') ? document_.tryParse(line) : objectIn(line);
  if (object != nullptr) return *object;
  const std::optional<Error> fault = errorFrom([&] { document_.parse(line); });
  throw Error(ErrorCode::BadInput,
              fmt::format("its answer `{}` is {}; write one JSON object on one line", excerpt(line),
                          fault ? fault->what() : "no object"));
}

}  // namespace replay
