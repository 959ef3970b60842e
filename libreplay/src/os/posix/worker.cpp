#include "os/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/file_calls.h"
#include "os/posix/signals.h"

namespace replay::os {
namespace {

Descriptor createMemoryFile() {
  // An old C library has neither memfd_create() nor the flag's name, and an old kernel refuses it.
  constexpr unsigned closeOnExec = 1;
  Descriptor file(static_cast<int>(::syscall(SYS_memfd_create, "replay", closeOnExec)));
  std::string path;
  return file.isOpen() ? std::move(file) : createScratch(path);
}

void ignoreInterrupts() {
  // An empty handler, because programs that this one starts would inherit SIG_IGN.
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) {};
  action.sa_flags = SA_RESTART;
  for (const int signal : interrupts) ::sigaction(signal, &action, nullptr);
  const sigset_t set = interruptSet();
  ::sigprocmask(SIG_UNBLOCK, &set, nullptr);
}

}  // namespace

std::size_t coreCount() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN));
}

SharedMemory::SharedMemory(std::size_t size, Descriptor file) : file_(std::move(file)) {
  if (!file_.isOpen()) file_ = createMemoryFile();
  void* start = ::ftruncate(file_.number(), static_cast<off_t>(size)) != 0
                    ? MAP_FAILED
                    : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  if (start == MAP_FAILED) failWithErrno("memory for worker processes", "share it");
  mapping_ = {start, [size](void* mapped) { ::munmap(mapped, size); }};
}

void prepareAsWorker(std::int64_t parent, std::span<const DescriptorNumber> inherited, bool quiet) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  ignoreInterrupts();
  for (const int descriptor : inherited) ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  const rlimit none{};
  if (quiet) ::setrlimit(RLIMIT_CORE, &none);
  // Keep freed memory, or each replay would have to fault its pages in again.
  constexpr int keptBytes = 16 << 20;
  ::mallopt(M_TRIM_THRESHOLD, keptBytes);
  ::mallopt(M_MMAP_THRESHOLD, keptBytes);
}

}  // namespace replay::os
