#pragma once

// The memory of this process.

#include <cstdint>
#include <functional>
#include <vector>

namespace replay::os {

struct MemoryRange {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
};

/// The private memory that may be written, in order, without the part of the stack below `frame`.
/// Empty where the system does not tell.
std::vector<MemoryRange> writableMemory(const void* frame);
/// The parts of `range` that have been used, and can be read without a fault.
std::vector<MemoryRange> residentPartsOf(MemoryRange range);

/// Runs `work`, and returns writableMemory() without the pages that it is known not to have used.
/// Call this only in a throw-away copy of the process: it leaves a handler for SIGSEGV.
std::vector<MemoryRange> memoryUsedBy(const std::function<void()>& work);

/// These two reach up to eight bytes of any memory, where a sanitizer would object to a plain
/// access.
std::uint64_t readBits(std::uintptr_t address, std::size_t size);
void writeBits(std::uintptr_t address, std::size_t size, std::uint64_t bits);

/// The variables that have initial values, in the program and in each of its libraries.
std::vector<MemoryRange> dataOfModules();

}  // namespace replay::os
