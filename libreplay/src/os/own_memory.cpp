#include "os/own_memory.h"

#ifdef __GNUC__
#define REPLAY_UNCHECKED __attribute__((no_sanitize("address", "undefined")))
#else
#define REPLAY_UNCHECKED
#endif

namespace replay::os {

// The accesses are volatile so that no loop becomes a call of memcpy, which a sanitizer replaces.
// NOLINTBEGIN(performance-no-int-to-ptr): the system gives addresses as numbers.

REPLAY_UNCHECKED std::uint64_t readBits(std::uintptr_t address, std::size_t size) {
  if (size == 8 && address % 8 == 0) return *reinterpret_cast<volatile std::uint64_t*>(address);
  std::uint64_t bits = 0;
  while (size-- > 0) bits = bits << 8 | *reinterpret_cast<volatile std::uint8_t*>(address + size);
  return bits;
}

REPLAY_UNCHECKED void writeBits(std::uintptr_t address, std::size_t size, std::uint64_t bits) {
  for (std::size_t offset = 0; offset < size; ++offset)
    *reinterpret_cast<volatile std::uint8_t*>(address + offset) = bits >> offset * 8 & 0xff;
}

// NOLINTEND(performance-no-int-to-ptr)

}  // namespace replay::os
