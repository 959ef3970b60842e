#pragma once

#include <string>
#include <vector>

#include "replay/records.h"

namespace replay {

/// The memory of this process at an address.
inline std::uint8_t* memoryAt(std::uintptr_t address) {
  return reinterpret_cast<std::uint8_t*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The code that this process has loaded.
struct ProcessMap {
  struct Module {
    enum class Kind : std::uint8_t {
      Game,
      Library,  ///< The C or C++ library. It writes for the game that calls it.
      Loader,   ///< The dynamic loader. What it writes is never the game's.
    };

    std::string path;
    Kind kind = Kind::Game;
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    std::uintptr_t bias = 0;  ///< What loading added to the addresses in its file.
    std::uintptr_t codeStart = 0;
    std::uintptr_t codeEnd = 0;
  };
  /// A function such as malloc() or free().
  struct Allocator {
    std::uintptr_t entry = 0;
    /// A bit for each of its first two arguments that is a factor of the size that it allocates.
    unsigned sizeArguments = 0;
  };

  std::vector<Module> modules;
  std::vector<Allocator> allocators;

  /// Null if no module is there.
  [[nodiscard]] const Module* moduleAt(std::uintptr_t address) const;
  /// Whether `size` bytes with this value may be a pointer. The answer is the same in each run of
  /// a program, wherever the system puts its memory.
  [[nodiscard]] bool mayBeAddress(std::uint64_t value, std::size_t size) const;
};

/// It exists only where native code can be traced.
ProcessMap mapThisProcess();

}  // namespace replay
