#pragma once

// Everything here may be called in a signal handler, so it allocates nothing.

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <span>
#include <string_view>

namespace replay::os {

/// The calls of this thread, from the code that a signal has interrupted, if any, out to
/// callGame().
struct CallStack {
  struct Call {
    std::uintptr_t address;  ///< It lies within the instruction.
    std::uintptr_t stackPointer;
  };

  /// If this faults on a damaged stack, the calls that it has found so far are kept.
  void capture();
  [[nodiscard]] std::span<const Call> found() const { return {calls.data(), size}; }

  std::array<Call, 200> calls;
  std::size_t size;
};

/// The program or library that an address is in.
struct LoadedFile {
  /// Returns whether there is one. Code that was made at run time is in none.
  bool find(std::uintptr_t address);
  [[nodiscard]] std::string_view path() const { return {letters.data(), length}; }

  std::uintptr_t bias;  ///< What the loader has added to the file's own addresses.
  std::array<char, PATH_MAX> letters;
  std::size_t length;
};

/// callGame() runs this when the game returns. A signal handler can set it, and so it is a global.
extern std::atomic<void (*)()> afterGameReturns;

}  // namespace replay::os
