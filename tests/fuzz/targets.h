#pragma once

// Every parser that we wrote, as a function of hostile bytes. One may throw replay::Error; any
// other exception, a sanitizer's report or a hang is a fault. tools/scripts/fuzz runs them under
// libFuzzer.

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "replay/bytes.h"

namespace replay::fuzz {

struct Target {
  std::string_view name;  ///< Also that of its folder in inputs/.
  void (*run)(Bytes input);
};

std::span<const Target> allTargets();

/// For what must hold of any input that was accepted.
inline void require(bool holds, const std::string& promise) {
  if (!holds) throw std::logic_error(promise);
}

/// The parts of `text` between separators.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);

}  // namespace replay::fuzz
