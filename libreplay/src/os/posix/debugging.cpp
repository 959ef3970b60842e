#include "os/debugging.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

#include "os/paths.h"

namespace replay::os {
namespace {

std::string firstLineIn(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  return line;
}

}  // namespace

// This fails without the Yama security module, and is then not needed.
void admitDebugger(std::int64_t process) {
  ::prctl(PR_SET_PTRACER, process == 0 ? PR_SET_PTRACER_ANY : static_cast<unsigned long>(process));
}

std::int64_t ownThreadId() { return ::syscall(SYS_gettid); }

std::string processSpace() {
  return firstLineIn("/proc/sys/kernel/random/boot_id") + " " + targetOfLink("/proc/self/ns/pid");
}

bool isInLoadedFile(std::uintptr_t address) {
  Dl_info info{};
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return ::dladdr(reinterpret_cast<void*>(address), &info) != 0;
}

std::vector<NamedProcess> startedPrograms() {
  std::vector<NamedProcess> found;
  for (std::vector<std::int64_t> parents = {::getpid()}; !parents.empty();) {
    std::ifstream children(fmt::format("/proc/{0}/task/{0}/children", parents.back()));
    parents.pop_back();
    for (std::int64_t child = 0; children >> child;) {
      parents.push_back(child);
      const std::string name = firstLineIn(fmt::format("/proc/{}/comm", child));
      if (name != "sh") found.push_back({child, name});
    }
  }
  return found;
}

}  // namespace replay::os
