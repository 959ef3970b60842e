#include "os/debugging.h"

#include "os/windows/system.h"

namespace replay::os {

// Windows lets a user debug any of their own processes.
void admitDebugger(std::int64_t /*process*/) {}

std::int64_t ownThreadId() { return ::GetCurrentThreadId(); }

std::string processSpace() { return "Windows"; }

bool isInLoadedFile(std::uintptr_t address) {
  MEMORY_BASIC_INFORMATION memory{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return ::VirtualQuery(reinterpret_cast<void*>(address), &memory, sizeof memory) != 0 &&
         memory.Type == MEM_IMAGE;
}

std::vector<NamedProcess> startedPrograms() { return {}; }

}  // namespace replay::os
