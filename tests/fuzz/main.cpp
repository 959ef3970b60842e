// libFuzzer's entry points. It leaves arguments that start with two dashes to us.

#include <fmt/format.h>

#include <cstdlib>

#include "fuzz/targets.h"
#include "replay/error.h"

namespace {
const replay::fuzz::Target* chosen = nullptr;
}

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  for (const replay::fuzz::Target& target : replay::fuzz::allTargets()) {
    for (const char* argument : std::span(*arguments, *count)) {
      if (argument == fmt::format("--target={}", target.name)) chosen = &target;
    }
  }
  if (chosen != nullptr) return 0;
  fmt::print(stderr, "Give --target=NAME, with the name of a folder in tests/fuzz/inputs.\n");
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  chosen->run({data, size});
  return 0;
} catch (const replay::Error&) {
  return 0;
}
