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
#include <cstdio>
#include <cstring>
#include <utility>

namespace replay::os {
namespace {

constexpr int typeBits = 8;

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

/// Nothing may unwind out of here, into the copy of the parent's stack.
[[noreturn]] void runCopy(const std::function<void(Channel&)>& main, Descriptor socket,
                          pid_t parent, bool quiet) noexcept {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(1);
  if (quiet) {
    const Descriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
    ::dup2(nowhere.number(), STDERR_FILENO);
    const rlimit none{};
    ::setrlimit(RLIMIT_CORE, &none);
  }
  // A game's own printing would otherwise land among the results.
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  // Each item wants the memory that the last one freed, and would fault it all in again.
  constexpr int keptBytes = 16 << 20;
  ::mallopt(M_TRIM_THRESHOLD, keptBytes);
  ::mallopt(M_MMAP_THRESHOLD, keptBytes);
  Channel channel(std::move(socket));
  main(channel);
  ::_exit(0);
}

}  // namespace

std::size_t coreCount() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN));
}

std::shared_ptr<void> sharedMemory(std::size_t bytes) {
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return {start, [bytes](void* mapped) { ::munmap(mapped, bytes); }};
}

void Channel::send(std::uint8_t type, Bytes body) {
  const std::uint64_t head = std::uint64_t{body.size()} << typeBits | type;
  Buffer message(sizeof head + body.size());
  std::memcpy(message.data(), &head, sizeof head);
  std::ranges::copy(body, message.begin() + sizeof head);
  for (Bytes rest = message; !rest.empty();) {
    const ssize_t count = ::send(socket_.number(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return;
    if (count > 0) rest = rest.subspan(count);
  }
}

std::optional<Channel::Message> Channel::receive() {
  std::uint64_t head = 0;
  if (!receiveAll(socket_.number(), &head, sizeof head)) return std::nullopt;
  Message message{static_cast<std::uint8_t>(head), Buffer(head >> typeBits)};
  if (!receiveAll(socket_.number(), message.body.data(), message.body.size())) return std::nullopt;
  return message;
}

std::vector<std::size_t> Channel::waitForAny(std::span<Channel* const> channels,
                                             std::chrono::milliseconds most) {
  std::vector<pollfd> watched;
  for (const Channel* channel : channels) watched.push_back({channel->socket_.number(), POLLIN, 0});
  std::vector<std::size_t> ready;
  if (::poll(watched.data(), watched.size(), static_cast<int>(most.count())) <= 0) return ready;
  for (std::size_t index = 0; index < watched.size(); ++index) {
    if (watched[index].revents != 0) ready.push_back(index);
  }
  return ready;
}

Worker::Worker(const std::function<void(Channel&)>& main, bool quiet) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    failWithErrno("a worker process", "start it");
  }
  channel_ = Channel(Descriptor(ends[0]));
  Descriptor theirs(ends[1]);
  // A game that calls exit() would print what is buffered a second time.
  std::fflush(nullptr);
  const pid_t parent = ::getpid();
  id_ = ::fork();
  if (id_ < 0) failWithErrno("a worker process", "start it");
  if (id_ == 0) runCopy(main, std::move(theirs), parent, quiet);
}

Worker::~Worker() { stop(); }

int Worker::stop() {
  int status = 0;
  if (id_ < 0) return status;
  // One that is exiting already keeps its own status.
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, &status, 0) < 0 && errno == EINTR) {
  }
  id_ = -1;
  return status;
}

std::string Worker::fate() {
  const int status = stop();
  if (!WIFSIGNALED(status)) return fmt::format("exited with status {}", WEXITSTATUS(status));
  const char* name = ::sigabbrev_np(WTERMSIG(status));
  return fmt::format("died of {}{} ({})", name != nullptr ? "SIG" : "a signal",
                     name != nullptr ? name : "", ::strsignal(WTERMSIG(status)));
}

}  // namespace replay::os
