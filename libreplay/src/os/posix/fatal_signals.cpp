// A signal's handler is given no state of its own, so this file has static data.

#include "os/fatal_signals.h"

#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <csetjmp>
#include <mutex>

#include "os/posix/call_stack.h"
#include "os/posix/signals.h"
#include "os/posix/storage_calls.h"

namespace replay::os {
namespace {

constexpr std::array fatalSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

struct Watches {
  std::mutex changing;
  std::atomic<FatalSignalWatch*> newest;
  std::atomic<int> runningHandlers;
  std::array<struct sigaction, NSIG> earlierActions;
  std::array<std::atomic<bool>, NSIG> isInstalled;
} watches;

/// It belongs to one thread at a time. A game's own signal stack may be too small to hold it.
struct StackWalk {
  std::atomic<pthread_t> walker;
  sigjmp_buf afterDamage;
  CallStack stack;
  LoadedFile file;
} stackWalk;

/// After a stack overflow, the handler needs a stack of its own.
class SpareStack {
 public:
  SpareStack() {
    stack_t own{};
    if (::sigaltstack(nullptr, &own) != 0 || (own.ss_flags & SS_DISABLE) == 0) return;
    memory_.resize(std::size_t{128} << 10);
    own = {.ss_sp = memory_.data(), .ss_size = memory_.size()};
    ::sigaltstack(&own, nullptr);
  }
  SpareStack(const SpareStack&) = delete;
  SpareStack& operator=(const SpareStack&) = delete;
  ~SpareStack() {
    stack_t own{};
    if (::sigaltstack(nullptr, &own) != 0 || own.ss_sp != memory_.data()) return;
    own.ss_flags = SS_DISABLE;
    // This fails if an earlier handler calls exit(), which then still runs in this memory.
    if (::sigaltstack(&own, nullptr) != 0)
      std::ignore = new (std::nothrow) Buffer(std::move(memory_));
  }

 private:
  Buffer memory_;
};

void passOn(int signal, siginfo_t* info, void* context) {
  const struct sigaction earlier = watches.earlierActions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    ::sigaction(signal, &earlier, nullptr);
    watches.isInstalled[signal] = false;
    // A fault repeats itself once this returns, so a core dump shows the game's own instruction.
    if (info->si_code <= 0 || signal == SIGTRAP) ::raise(signal);
    return;
  }
  // The earlier handler gets the flags and the mask that it asked for.
  if ((earlier.sa_flags & SA_RESETHAND) != 0) {
    ::signal(signal, SIG_DFL);
    watches.isInstalled[signal] = false;
  }
  sigset_t blocked = earlier.sa_mask;
  if ((earlier.sa_flags & SA_NODEFER) == 0) ::sigaddset(&blocked, signal);
  ::pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, info, context)
                                       : earlier.sa_handler(signal);
}

void onFatalSignal(int signal, siginfo_t* info, void* context) {
  if (stackWalk.walker == ::pthread_self()) siglongjmp(stackWalk.afterDamage, 1);
  const int earlierError = errno;
  ++watches.runningHandlers;
  if (const FatalSignalWatch* newest = watches.newest) newest->notifyAll(signal);
  --watches.runningHandlers;
  errno = earlierError;
  passOn(signal, info, context);
}

}  // namespace

std::string_view shortNameOfSignal(int signal) { return nameOfSignal(signal); }

std::size_t writeInHandler(FileOutput& file, Bytes bytes) noexcept {
  std::size_t written = 0;
  while (written < bytes.size()) {
    const ssize_t count = storage::write(file.descriptor().number(), bytes.subspan(written));
    if (count < 0 && errno != EINTR) break;
    written += std::max<ssize_t>(count, 0);
  }
  return written;
}

void sleepOneMillisecond() noexcept { ::poll(nullptr, 0, 1); }

void visitOwnCalls(CallVisitor visit, void* context) noexcept {
  if (pthread_t nobody{}; !stackWalk.walker.compare_exchange_strong(nobody, ::pthread_self()))
    return;
  // The game may have damaged its stack. The calls up to that place still count.
  if (sigsetjmp(stackWalk.afterDamage, 1) == 0) stackWalk.stack.capture();
  if (sigsetjmp(stackWalk.afterDamage, 1) == 0) {
    LoadedFile& file = stackWalk.file;
    for (const CallStack::Call& call : stackWalk.stack.found()) {
      if (file.find(call.address)) visit(context, file.path(), call.address - file.bias);
    }
  }
  stackWalk.walker = pthread_t{};
}

FatalSignalWatch::FatalSignalWatch(Notify notify, void* context)
    : notify_(notify), context_(context) {
  static thread_local const SpareStack spare;
  const std::scoped_lock lock(watches.changing);
  older_ = watches.newest.load();
  watches.newest = this;
  struct sigaction action {};
  action.sa_sigaction = onFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  for (const int signal : fatalSignals) {
    if (!watches.isInstalled[signal].exchange(true))
      ::sigaction(signal, &action, &watches.earlierActions[signal]);
  }
}

FatalSignalWatch::~FatalSignalWatch() {
  const std::scoped_lock lock(watches.changing);
  std::atomic<FatalSignalWatch*>* link = &watches.newest;
  while (*link != this) link = &link->load()->older_;
  *link = older_.load();
  while (watches.runningHandlers > 0) sleepOneMillisecond();
  if (watches.newest != nullptr) return;
  for (const int signal : fatalSignals) {
    // A handler that has taken this one's place stays, and may still pass signals on to it.
    struct sigaction current {};
    ::sigaction(signal, nullptr, &current);
    if (current.sa_sigaction != onFatalSignal) continue;
    ::sigaction(signal, &watches.earlierActions[signal], nullptr);
    watches.isInstalled[signal] = false;
  }
}

}  // namespace replay::os
