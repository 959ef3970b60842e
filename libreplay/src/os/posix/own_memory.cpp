#include "os/own_memory.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <span>
#include <string>

#include "core/parse_number.h"

namespace replay::os {

namespace {

struct WritableMapping {
  MemoryRange range;
  std::string_view name;  ///< A path, or such as [heap]. Empty for anonymous memory.
};

/// Calls `visit` with each private one in `maps`, the text of /proc/self/maps.
template <typename Visit>
void forEachWritableMapping(std::string_view maps, Visit visit) {
  for (std::size_t end = 0; (end = maps.find('\n')) != std::string_view::npos;
       maps.remove_prefix(end + 1)) {
    const std::string_view line = maps.substr(0, end);
    const std::size_t dash = line.find('-');
    const std::size_t space = line.find(' ');
    if (line.substr(space + 1, 2) != "rw" || line[space + 4] != 'p') continue;
    visit(WritableMapping{{parseHex(line.substr(0, dash)).value_or(0),
                           parseHex(line.substr(dash + 1, space - dash - 1)).value_or(0)},
                          line.substr(std::min(line.find_first_of("/["), line.size()))});
  }
}

std::string readMaps() {
  std::ifstream maps("/proc/self/maps");
  return {std::istreambuf_iterator(maps), {}};
}

void forbidPages(MemoryRange range) {
  if (range.start >= range.end) return;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the system gave the address as a number.
  ::mprotect(reinterpret_cast<void*>(range.start), range.end - range.start, PROT_NONE);
}

void allowFaultingPage(int /*signal*/, siginfo_t* fault, void* /*context*/) {
  const auto address = reinterpret_cast<std::uintptr_t>(fault->si_addr);
  // Asking for the size of a page would read memory that is protected.
  for (std::uintptr_t size = 4096; size <= 65536; size *= 4) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (::mprotect(reinterpret_cast<void*>(address / size * size), 1, PROT_READ | PROT_WRITE) == 0)
      return;
  }
  ::_exit(1);
}

}  // namespace

std::vector<MemoryRange> writableMemory(const void* frame) {
  std::vector<MemoryRange> ranges;
  const auto lowest = reinterpret_cast<std::uintptr_t>(frame);
  forEachWritableMapping(readMaps(), [&](WritableMapping mapping) {
    MemoryRange& range = ranges.emplace_back(mapping.range);
    if (mapping.name == "[stack]" && lowest > range.start && lowest < range.end)
      range.start = lowest;
  });
  return ranges;
}

std::vector<MemoryRange> memoryUsedBy(const std::function<void()>& work) {
  struct sigaction action {};
  action.sa_sigaction = allowFaultingPage;
  action.sa_flags = SA_SIGINFO;
  ::sigaction(SIGSEGV, &action, nullptr);
  // The handler and the kernel need this thread's own variables, which lie around errno.
  constexpr std::uintptr_t margin = 64 << 10;
  const std::uintptr_t own = reinterpret_cast<std::uintptr_t>(&errno) / margin * margin;
  forEachWritableMapping(readMaps(), [&](WritableMapping mapping) {
    if (!mapping.name.empty() && mapping.name != "[heap]") return;
    const auto [start, end] = mapping.range;
    forbidPages({start, std::min(end, own - margin)});
    forbidPages({std::max(start, own + 2 * margin), end});
  });
  work();
  return writableMemory(nullptr);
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
