#include "trace/process_map.h"

namespace replay {

const ProcessMap::Module* ProcessMap::moduleAt(std::uintptr_t address) const {
  for (const Module& module : modules) {
    if (address >= module.start && address < module.end) return &module;
  }
  return nullptr;
}

bool ProcessMap::mayBeAddress(std::uint64_t value, std::size_t size) const {
  // Linux puts movable programs, their heaps, libraries and stacks in this range.
  if (size == 8 && value >> 44 >= 5 && value >> 47 == 0) return true;
  // A program that cannot be moved is low in memory, and its heap begins at a random place above.
  const Module& program = modules.front();
  if (program.bias != 0 || size < 4 || value < program.start) return false;
  return value < (size == 8 ? std::uint64_t{1} << 34 : program.end);
}

}  // namespace replay
