#include <fmt/format.h>

#include <algorithm>

#include "convert/anonymize/scrubber.h"
#include "convert/anonymize/text_shapes.h"
#include "core/kind_finder.h"

namespace replay {
namespace {

/// The digits that end `name`, if they are few enough to be a seat.
std::string seatIn(const std::string& name) {
  const std::string number = name.substr(name.find_last_not_of(decimalDigits) + 1);
  return number.size() <= 2 && name.find('#') == std::string::npos ? number : "";
}

class OwnGameScrubber final : public Scrubber {
 public:
  OwnGameScrubber(AnonymizeReport& report, std::span<const std::string> sources)
      : Scrubber(report) {
    isOwnGame = true;
    lastSeat = std::max(lastSeat, sources.size());
    std::vector<std::string> people(sources.begin(), sources.end());
    std::erase_if(people, [&](const std::string& name) { return isRole(name, lastSeat); });
    // A game may sort its players by name, or take a name's last digits for a seat. So the aliases
    // keep both the order and those digits.
    std::ranges::sort(people);
    const std::map<std::string, std::string> numbers = aliasesOfNumbersIn(people);
    constexpr std::size_t letterCount = 26;
    std::size_t width = 1;
    for (std::size_t room = letterCount; room < people.size(); room *= letterCount) ++width;
    for (std::size_t index = 0; index < people.size(); ++index) {
      std::string letters(width, 'A');
      for (std::size_t at = width, rest = index; at-- > 0; rest /= letterCount)
        letters[at] = static_cast<char>('A' + rest % letterCount);
      const std::string& name = people[index];
      const auto number = numbers.find(name);
      const bool isNumber = number != numbers.end() && !number->second.empty();
      aliases.add(name, isNumber ? number->second : "Anon" + letters + seatIn(name));
    }
    for (const std::string& name : people) {
      const std::string bare = withoutAccountNumber(name);
      if (!isRole(bare, lastSeat)) aliases.add(bare, aliases.of(name));
    }
    for (const auto& [number, alias] : numbers) aliases.addNumber(number, alias);
  }

  void scrubHeader(Header& /*header*/) override {}
  [[nodiscard]] bool isChat(std::string_view kind) const override { return isChatKind(kind); }

 private:
  /// A game may read an account's number as a number, so its alias is one of the same length.
  static std::map<std::string, std::string> aliasesOfNumbersIn(std::span<const std::string> names) {
    constexpr std::size_t shortestReplaced = 8;
    std::map<std::string, std::string> numbers;
    for (const std::string& name : names) {
      for (std::size_t at = 0, end = 0;
           (at = name.find_first_of(decimalDigits, end)) < name.size();) {
        end = std::min(name.find_first_not_of(decimalDigits, at), name.size());
        const std::string number = name.substr(at, end - at);
        if (couldBeAccountNumber(number)) numbers.emplace(number, "");
      }
    }
    std::size_t count = 0;
    for (auto& [number, alias] : numbers) {
      if (number.size() >= shortestReplaced)
        alias = fmt::format("1{:0{}}", ++count, number.size() - 1);
    }
    return numbers;
  }
};

}  // namespace

std::unique_ptr<Scrubber> scrubberForOwnGame(AnonymizeReport& report,
                                             std::span<const std::string> sources) {
  return std::make_unique<OwnGameScrubber>(report, sources);
}

}  // namespace replay
