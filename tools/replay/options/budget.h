#pragma once

#include <chrono>

#include "cli/arguments.h"
#include "cli/interrupt.h"

namespace replay::cli {

/// How long a search may take. Under an Interrupt, Ctrl-C spends it too.
struct Budget {
  std::int64_t seconds = 0;  ///< Zero for no limit.
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();

  void declare(Arguments& arguments, std::string_view help) {
    arguments.number("--budget", seconds, 0, INT32_MAX, help).value = "SECONDS";
  }
  [[nodiscard]] bool isSpent() const {
    return Interrupt::wasAsked() || (seconds > 0 && std::chrono::steady_clock::now() - start >=
                                                        std::chrono::seconds(seconds));
  }
};

}  // namespace replay::cli
