#include "convert/player_names.h"

#include <fmt/format.h>

#include <vector>

#include "core/parse_number.h"
#include "core/text.h"
#include "replay/error.h"

namespace replay {
namespace {

constexpr std::string_view unnamed = "player ";

}  // namespace

void PlayerNames::add(int number, std::string name) {
  if (name.empty() || names_.contains(number) || find(name) == number) return;
  while (find(name)) name += fmt::format(" ({})", number);
  numbers_.emplace(name, number);
  names_.emplace(number, std::move(name));
}

std::string PlayerNames::nameOf(int number) const {
  const auto found = names_.find(number);
  return found != names_.end() ? found->second : fmt::format("{}{}", unnamed, number);
}

int PlayerNames::numberOf(std::string_view name) const {
  if (const std::optional<int> number = find(name)) return *number;
  std::vector<std::string_view> known;
  known.reserve(names_.size());
  for (const auto& [number, each] : names_) known.push_back(each);
  throw Error(ErrorCode::BadInput,
              fmt::format("the source \"{}\" is not a player of the config, nor \"player N\"; {}",
                          name, suggestName(name, known)));
}

std::optional<int> PlayerNames::find(std::string_view name) const {
  if (const auto found = numbers_.find(name); found != numbers_.end()) return found->second;
  return name.starts_with(unnamed) ? parseDecimal<int>(name.substr(unnamed.size())) : std::nullopt;
}

}  // namespace replay
