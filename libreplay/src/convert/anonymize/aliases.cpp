#include "convert/anonymize/aliases.h"

#include <algorithm>
#include <set>

#include "core/text.h"

namespace replay {
namespace {

bool isWordByte(char byte) { return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9'); }

bool isWholeWord(std::string_view text, std::size_t start, std::size_t end) {
  return (start == 0 || !isWordByte(text[start - 1]) || !isWordByte(text[start])) &&
         (end == text.size() || !isWordByte(text[end]) || !isWordByte(text[end - 1]));
}

}  // namespace

void Aliases::add(const std::string& name, const std::string& alias) {
  if (name.empty() || name == alias || !aliases_.emplace(name, alias).second) return;
  const std::string lower = toLower(name);
  auto& list = lowered_[lower.front()];
  const auto isShorter = [&](const auto& entry) { return entry.first.size() < name.size(); };
  list.emplace(std::ranges::find_if(list, isShorter), lower, alias);
}

std::string Aliases::numbered(int number) const {
  for (;; ++number) {
    std::string alias = "Anon" + std::to_string(number);
    const auto uses = [&](const auto& entry) {
      return entry.first == alias || entry.second == alias;
    };
    if (std::ranges::none_of(aliases_, uses)) return alias;
  }
}

const std::string& Aliases::of(const std::string& name) const {
  const auto found = aliases_.find(name);
  return found != aliases_.end() ? found->second : name;
}

std::string Aliases::replacedIn(std::string_view text, Match match) const {
  constexpr std::size_t shortestInsideWord = 4;
  const std::string lower = toLower(text);
  std::string result;
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); at = std::max(at + 1, copied)) {
    const auto candidates = lowered_.find(lower[at]);
    if (candidates == lowered_.end()) continue;
    for (const auto& [name, alias] : candidates->second) {
      if (lower.compare(at, name.size(), name) != 0) continue;
      const bool mayBeInside = match == Match::Anywhere && name.size() >= shortestInsideWord;
      if (!mayBeInside && !isWholeWord(lower, at, at + name.size())) continue;
      // Two people's names may differ only in their case.
      const auto exact = aliases_.find(text.substr(at, name.size()));
      result.append(text.substr(copied, at - copied));
      result += exact != aliases_.end() ? exact->second : alias;
      copied = at + name.size();
      break;
    }
  }
  return result.append(text.substr(copied));
}

std::size_t Aliases::people() const {
  std::set<std::string_view> distinct;
  for (const auto& [name, alias] : aliases_) distinct.insert(alias);
  return distinct.size();
}

bool Aliases::couldFitIn(std::size_t bytes) const {
  return std::ranges::any_of(aliases_,
                             [&](const auto& each) { return each.first.size() <= bytes; });
}

}  // namespace replay
