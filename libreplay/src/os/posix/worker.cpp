#include "os/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

#include "os/file_calls.h"
#include "os/posix/files.h"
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

void endWithParent(std::int64_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
}

/// Through such a descriptor, one copy of the process could change what a later one reads. A pipe
/// or a device is most likely one that a shell or `make` has passed down.
bool isSharedInput(int descriptor) {
  struct stat status {};
  return descriptor > STDERR_FILENO && ::fstat(descriptor, &status) == 0 &&
         !S_ISFIFO(status.st_mode) && !S_ISCHR(status.st_mode) &&
         (::fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_WRONLY;
}

std::size_t sharedMappings() {
  std::ifstream maps("/proc/self/maps");
  std::size_t count = 0;
  for (std::string line; std::getline(maps, line);)
    count += line.find(" rw-s ") != std::string::npos ? 1 : 0;
  return count;
}

[[noreturn]] void endLike(int status) {
  if (WIFSIGNALED(status)) {
    // The copy has left the core dump that matters.
    ::prctl(PR_SET_DUMPABLE, 0);
    ::signal(WTERMSIG(status), SIG_DFL);
    ::raise(WTERMSIG(status));
  }
  ::_exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

}  // namespace

bool canCopyProcess() {
  using Folder = std::filesystem::directory_iterator;
  std::error_code error;
  // A worker has its channel and its shared memory, and the listing takes a descriptor too.
  constexpr int ownInputs = 3;
  const auto inputs = std::count_if(
      Folder("/proc/self/fd", error), Folder(),
      [](const auto& entry) { return isSharedInput(std::stoi(entry.path().filename())); });
  return inputs <= ownInputs && sharedMappings() == 1 &&
         std::distance(Folder("/proc/self/task", error), Folder()) == 1;
}

Buffer runInCopy(const std::function<Buffer()>& work) {
  Descriptor theirs;
  Channel ours(Pipe::create(Pipe::Direction::Both, theirs));
  std::fflush(nullptr);
  const pid_t parent = ::getpid();
  const pid_t copy = ::fork();
  if (copy < 0) failWithErrno("a process for the game", "start it");
  if (copy == 0) {
    // An exception must not lead the copy back into the worker's loop.
    [&]() noexcept {
      endWithParent(parent);
      Channel(Pipe(std::move(theirs))).send(work());
      std::fflush(nullptr);
    }();
    ::_exit(0);
  }
  theirs = Descriptor();
  std::optional<Buffer> result = ours.receive();
  int status = 0;
  uninterrupted([&] { return ::waitpid(copy, &status, 0); });
  if (!result) endLike(status);
  return std::move(*result);
}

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
  endWithParent(parent);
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
