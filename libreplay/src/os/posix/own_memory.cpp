#include "os/own_memory.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <span>
#include <string>

#include "core/parse_number.h"

namespace replay::os {

std::vector<MemoryRange> writableMemory(const void* frame) {
  std::vector<MemoryRange> ranges;
  std::ifstream maps("/proc/self/maps");
  for (std::string text; std::getline(maps, text);) {
    const std::string_view line = text;
    const std::size_t dash = line.find('-');
    const std::size_t space = line.find(' ');
    if (line.substr(space + 1, 2) != "rw" || line[space + 4] != 'p') continue;
    MemoryRange range{parseHex(line.substr(0, dash)).value_or(0),
                      parseHex(line.substr(dash + 1, space - dash - 1)).value_or(0)};
    const auto lowest = reinterpret_cast<std::uintptr_t>(frame);
    if (line.ends_with("[stack]") && lowest > range.start && lowest < range.end)
      range.start = lowest;
    ranges.push_back(range);
  }
  return ranges;
}

std::vector<MemoryRange> residentPartsOf(MemoryRange range) {
  const auto pageBytes = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  const std::uintptr_t first = range.start / pageBytes * pageBytes;
  std::vector<unsigned char> flags((range.end - first + pageBytes - 1) / pageBytes);
  std::vector<MemoryRange> parts;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the system gave the address as a number.
  if (::mincore(reinterpret_cast<void*>(first), range.end - first, flags.data()) != 0) return parts;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    if ((flags[index] & 1) == 0) continue;
    const std::uintptr_t page = first + index * pageBytes;
    if (parts.empty() || parts.back().end != page) parts.push_back({std::max(page, range.start)});
    parts.back().end = page + pageBytes;
  }
  return parts;
}

std::vector<MemoryRange> dataOfModules() {
  std::vector<MemoryRange> ranges;
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* erased) {
        for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) == 0) continue;
          const std::uintptr_t start = module->dlpi_addr + segment.p_vaddr;
          static_cast<std::vector<MemoryRange>*>(erased)->push_back(
              {start, start + segment.p_filesz});
        }
        return 0;
      },
      &ranges);
  return ranges;
}

}  // namespace replay::os
