#include "record/seats.h"

namespace replay {
namespace {

std::string_view numberOf(std::string_view source) {
  return source.substr(source.find_last_not_of("0123456789") + 1);
}

bool isAiBeside(std::string_view source, const std::optional<std::string>& person) {
  const std::string_view number = numberOf(source);
  if (number.empty() || source != "ai" + std::string(number)) return false;
  return !person || number != (numberOf(*person).empty() ? "1" : numberOf(*person));
}

}  // namespace

std::vector<std::string> aisOfNewGame(Model& model, std::optional<std::size_t> count,
                                      const std::optional<std::string>& person) {
  const bool hasAi = model.createAi({"ai1"}) != nullptr;
  const std::size_t wanted = count.value_or(!person ? 2 : hasAi ? 1 : 0);
  if (wanted > 0 && !hasAi) {
    throw Error(ErrorCode::BadInput, "the model has no AI; " + Remedy::PlayWithoutAi);
  }
  std::vector<std::string> names;
  for (int number = 1; names.size() < wanted; ++number) {
    std::string name = "ai" + std::to_string(number);
    if (isAiBeside(name, person)) names.push_back(std::move(name));
  }
  return names;
}

AiLineup aisAmong(std::span<const std::string> sources, const std::optional<std::string>& person) {
  AiLineup lineup;
  for (const std::string& source : sources) {
    if (isAiBeside(source, person)) lineup.seats.push_back(source);
  }
  return lineup;
}

}  // namespace replay
