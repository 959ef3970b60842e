#pragma once

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "replay/message.h"

namespace replay {

constexpr std::size_t remedyCount = static_cast<std::size_t>(Remedy::Mispredict) + 1;

/// The words for every remedy.
class RemedyTable {
 public:
  /// A table that leaves a remedy out does not compile.
  consteval RemedyTable(std::initializer_list<std::pair<Remedy, std::string_view>> rows) {
    for (const auto& [remedy, words] : rows) words_.at(static_cast<std::size_t>(remedy)) = words;
    if (std::ranges::count(words_, std::string_view()) > 0) std::abort();
  }

  std::string_view operator[](Remedy remedy) const {
    return words_.at(static_cast<std::size_t>(remedy));
  }

 private:
  std::array<std::string_view, remedyCount> words_;
};

}  // namespace replay
