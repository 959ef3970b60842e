#include "os/own_memory.h"

#include "os/windows/system.h"

namespace replay::os {

std::vector<MemoryRange> writableMemory(const void* /*frame*/) { return {}; }

std::vector<MemoryRange> residentPartsOf(MemoryRange /*range*/) { return {}; }

std::vector<MemoryRange> memoryUsedBy(const std::function<void()>& /*work*/) { return {}; }

std::vector<MemoryRange> dataOfModules() {
  std::vector<MemoryRange> ranges;
  MEMORY_BASIC_INFORMATION region{};
  for (const char* next = nullptr; ::VirtualQuery(next, &region, sizeof region) != 0;
       next = static_cast<const char*>(region.BaseAddress) + region.RegionSize) {
    const bool isWritable = region.Protect == PAGE_READWRITE || region.Protect == PAGE_WRITECOPY;
    if (region.State != MEM_COMMIT || region.Type != MEM_IMAGE || !isWritable) continue;
    const auto start = reinterpret_cast<std::uintptr_t>(region.BaseAddress);
    // The pages of one section differ in whether they have been written yet.
    if (ranges.empty() || ranges.back().end != start) ranges.push_back({start});
    ranges.back().end = start + region.RegionSize;
  }
  return ranges;
}

}  // namespace replay::os
