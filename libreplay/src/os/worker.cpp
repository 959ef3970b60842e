#include "os/worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <sstream>

#include "os/file_streams.h"
#include "os/spawn.h"

namespace replay::os {
namespace {

bool receiveAll(int socket, void* into, std::size_t size) {
  for (auto* next = static_cast<char*>(into); size > 0;) {
    const ssize_t count = ::recv(socket, next, size, MSG_WAITALL);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    next += count;
    size -= count;
  }
  return true;
}

}  // namespace

std::size_t coreCount() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN));
}

SharedMemory::SharedMemory(std::size_t size, Descriptor file) : file_(std::move(file)) {
  if (file_.number() < 0) file_ = Descriptor(::memfd_create("replay", MFD_CLOEXEC));
  void* start = ::ftruncate(file_.number(), static_cast<off_t>(size)) != 0
                    ? MAP_FAILED
                    : ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.number(), 0);
  if (start == MAP_FAILED) failWithErrno("memory for worker processes", "share it");
  mapping_ = {start, [size](void* mapped) { ::munmap(mapped, size); }};
}

void Channel::send(Bytes message) {
  const std::uint64_t size = message.size();
  Buffer framed(sizeof size + size);
  std::memcpy(framed.data(), &size, sizeof size);
  std::ranges::copy(message, framed.begin() + sizeof size);
  for (Bytes rest = framed; !rest.empty();) {
    const ssize_t count = ::send(socket_.number(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest = rest.subspan(count);
  }
}

std::optional<Buffer> Channel::receive() {
  std::uint64_t size = 0;
  if (!receiveAll(socket_.number(), &size, sizeof size)) return std::nullopt;
  Buffer message(size);
  if (!receiveAll(socket_.number(), message.data(), size)) return std::nullopt;
  return message;
}

bool Channel::waitForAny(const std::vector<Channel*>& channels, std::chrono::milliseconds longest) {
  std::vector<pollfd> watched;
  watched.reserve(channels.size());
  for (const Channel* channel : channels) watched.push_back({channel->socket_.number(), POLLIN, 0});
  return ::poll(watched.data(), watched.size(), static_cast<int>(longest.count())) > 0;
}

Worker::Worker(const SharedMemory& memory, std::size_t number, bool quiet) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    failWithErrno("a worker process", "start it");
  }
  channel = Channel(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);
  const int shared = memory.file().number();
  const Descriptor nowhere = openOrFail("/dev/null", O_WRONLY, "open it");
  const int log = quiet || ::fcntl(STDERR_FILENO, F_GETFD) != 0 ? nowhere.number() : STDERR_FILENO;
  id_ = spawn(
      {.role = fmt::format("worker {} {} {} {} {:d}", ends[1], shared, ::getpid(), number, quiet)},
      {{{ends[1], ends[1]}, {shared, shared}, {log, STDOUT_FILENO}, {log, STDERR_FILENO}},
       std::nullopt,
       true});
}

int Worker::stop() {
  int status = 0;
  if (id_ < 0) return status;
  // A process that is already exiting keeps its own status.
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = -1;
  return status;
}

std::string Worker::howItEnded() {
  const int status = stop();
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const char* name = ::sigabbrev_np(WTERMSIG(status));
  return fmt::format("died of {}{} ({})", name != nullptr ? "SIG" : "a signal",
                     name != nullptr ? name : "", ::strsignal(WTERMSIG(status)));
}

std::optional<Parent> becomeWorker(const std::string& role) {
  std::string name;
  int socket = -1;
  int shared = -1;
  pid_t parent = 0;
  std::size_t number = 0;
  bool quiet = false;
  std::istringstream(role) >> name >> socket >> shared >> parent >> number >> quiet;
  if (name != "worker") return std::nullopt;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  ignoreInterrupts();
  for (const int descriptor : {socket, shared}) ::fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  const rlimit none{};
  if (quiet) ::setrlimit(RLIMIT_CORE, &none);
  // Keep freed memory, or each replay would have to fault its pages in again.
  constexpr int keptBytes = 16 << 20;
  ::mallopt(M_TRIM_THRESHOLD, keptBytes);
  ::mallopt(M_MMAP_THRESHOLD, keptBytes);
  return Parent{Channel(Descriptor(socket)), Descriptor(shared), number};
}

}  // namespace replay::os
