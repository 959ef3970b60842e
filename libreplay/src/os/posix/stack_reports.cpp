// A signal handler is given no state of its own, so this file has static data. Nothing that a
// handler calls may allocate: the crash may have been in the allocator.

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "os/posix/call_stack.h"
#include "os/posix/interrupted_code.h"
#include "os/stacks.h"

namespace replay::os {
namespace {

/// It is ignored by default, so any process can be sent it.
constexpr int stackRequest = SIGURG;
constexpr std::array reportedSignals = {SIGSEGV, SIGBUS,  SIGFPE,      SIGILL,
                                        SIGABRT, SIGTRAP, stackRequest};

struct Reporting {
  std::atomic<pid_t> process;  // Zero while there is no StackReports.
  pthread_t gameThread;
  std::array<struct sigaction, NSIG> earlierActions;
  std::array<char, std::size_t{64} << 10> signalStack;
  std::atomic<bool> isAsked;
  std::atomic<bool> hasHung;

  // The rest belongs to one thread at a time.
  std::atomic<pthread_t> reporter;
  sigjmp_buf afterDamage;
  CallStack stack;
  LoadedFile file;
  std::array<char, std::size_t{32} << 10> line;
} reporting;

void writeToErrors(std::string_view text) {
  while (!text.empty()) {
    const ssize_t count = ::write(STDERR_FILENO, text.data(), text.size());
    if (count < 0 && errno != EINTR) return;
    text.remove_prefix(std::max<ssize_t>(count, 0));
  }
}

void printStackLine(std::span<const CallStack::Call> calls) {
  char* const start = reporting.line.data();
  char* end = start;
  const auto add = [&](std::string_view text) { end = std::ranges::copy(text, end).out; };
  add(stackLineStart);
  add("[");
  LoadedFile& file = reporting.file;
  for (const CallStack::Call& call : calls) {
    if (!file.find(call.address)) continue;
    constexpr std::size_t restOfFrame = 64;
    if (end - start + 2 * file.length + restOfFrame > reporting.line.size()) break;
    add(end[-1] == '[' ? R"({"module":")" : R"(,{"module":")");
    for (const char letter : file.path()) {
      if (letter == '"' || letter == '\\') add("\\");
      add({&letter, 1});
    }
    add(R"(","address":)");
    end = std::to_chars(end, start + reporting.line.size(), call.address - file.bias).ptr;
    add("}");
  }
  add("]\n");
  writeToErrors({start, end});
}

/// Runs `work` up to its first fault, since the game may have damaged what it reads.
void tryDespiteDamage(void (*work)()) {
  if (sigsetjmp(reporting.afterDamage, 1) == 0) work();
}

void reportOwnStack() {
  for (pthread_t nobody{}; !reporting.reporter.compare_exchange_weak(nobody, ::pthread_self());)
    nobody = {};
  tryDespiteDamage([] { reporting.stack.capture(); });
  tryDespiteDamage([] { printStackLine(reporting.stack.found()); });
  // What the game printed last may still be in the buffer.
  tryDespiteDamage([] {
    if (::ftrylockfile(stdout) != 0) return;
    std::fflush(stdout);
    ::funlockfile(stdout);
  });
  reporting.reporter = pthread_t{};
}

/// Samples of a loop may all fall into a function that it calls. To learn which calls do return,
/// the innermost one is made to return to a bad address, and then the next one, and so on.
class ReturnTrap {
 public:
  void setIn(const CallStack& stack) {
    stack_ = stack;
    caller_ = 0;
    moveOutwards();
  }

  /// The trap would keep the stack from being read.
  template <typename Work>
  void liftDuring(Work work) {
    const bool isSet = slot_ != nullptr && *slot_ == badAddress;
    if (isSet) *slot_ = returnAddress();
    work();
    if (isSet) *slot_ = badAddress;
  }

  /// If `code` has run into the trap, this prints the calls that are left, and lets it go on.
  bool releases(InterruptedCode code) {
    if (slot_ == nullptr || code.instruction() != badAddress) return false;
    code.goTo(returnAddress());
    printStackLine(stack_.found().subspan(caller_));
    moveOutwards();
    return true;
  }

 private:
  static constexpr std::uintptr_t badAddress = 1;

  [[nodiscard]] std::uintptr_t returnAddress() const { return stack_.calls[caller_].address + 1; }

  void moveOutwards() {
    slot_ = nullptr;
    if (!InterruptedCode::pushesReturnAddress || ++caller_ >= stack_.size) return;
    std::uintptr_t& slot =
        InterruptedCode::wordAt(stack_.calls[caller_].stackPointer - sizeof slot);
    if (slot != returnAddress()) return;
    slot = badAddress;
    slot_ = &slot;
  }

  CallStack stack_;
  std::size_t caller_;
  std::uintptr_t* slot_;
} returnTrap;

void onReportedSignal(int signal, siginfo_t* info, void* context);

bool isHandledHere(int signal) {
  struct sigaction current {};
  ::sigaction(signal, nullptr, &current);
  return current.sa_sigaction == onReportedSignal;
}

/// Returns whether there was such a handler.
bool callEarlierHandler(int signal, siginfo_t* info, void* context) {
  const struct sigaction& earlier = reporting.earlierActions[signal];
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) return false;
  (earlier.sa_flags & SA_SIGINFO) != 0 ? earlier.sa_sigaction(signal, info, context)
                                       : earlier.sa_handler(signal);
  return true;
}

void onStackRequest(siginfo_t* info, void* context) {
  // A runtime may send itself this signal, as Go does.
  if (info->si_code == SI_USER && info->si_pid != ::getpid()) reporting.isAsked = true;
  if (!reporting.isAsked || reporting.process != ::getpid())
    return void(callEarlierHandler(stackRequest, info, context));
  if (::pthread_equal(::pthread_self(), reporting.gameThread) == 0)
    return void(::pthread_kill(reporting.gameThread, stackRequest));
  reporting.isAsked = false;
  const bool isFirst = !reporting.hasHung.exchange(true);
  returnTrap.releases(InterruptedCode(context));
  returnTrap.liftDuring(reportOwnStack);
  // An interpreter gives its own stack, and goes on with a wait that was cut short.
  if (callEarlierHandler(stackRequest, info, context)) return;
  if (isFirst && isHandledHere(SIGSEGV)) returnTrap.setIn(reporting.stack);
  // Native code would take it that its wait is over. So it stays here, and repeats its answer.
  while (InterruptedCode(context).wasWaiting()) {
    sigset_t request;
    ::sigemptyset(&request);
    ::sigaddset(&request, stackRequest);
    ::sigwaitinfo(&request, nullptr);
    printStackLine(reporting.stack.found());
  }
}

void withdrawReport() {
  afterGameReturns = nullptr;
  printStackLine({});
}

void reportCrash(int signal, const siginfo_t* info, void* context) {
  InterruptedCode code(context);
  mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
  const mcontext_t original = registers;
  // After a call through a bad pointer, there is no code from which to find the caller.
  if (signal == SIGSEGV && reinterpret_cast<std::uintptr_t>(info->si_addr) == code.instruction())
    code.undoCall();
  reportOwnStack();
  registers = original;
  // An earlier handler may deal with the fault, as Mono does with a null reference.
  afterGameReturns = withdrawReport;
}

void onFaultSignal(int signal, siginfo_t* info, void* context) {
  if (reporting.reporter == ::pthread_self()) siglongjmp(reporting.afterDamage, 1);
  if (returnTrap.releases(InterruptedCode(context))) return;
  // The request or the trap may have caused this, so it must not look like the game's crash.
  if (reporting.hasHung) ::_exit(1);
  if (reporting.process == ::getpid()) reportCrash(signal, info, context);
  // A handler that has taken this one's place must keep it.
  if (!isHandledHere(signal) && callEarlierHandler(signal, info, context)) return;
  // The signal comes again, and now goes where it would have gone. Most faults repeat themselves.
  ::sigaction(signal, &reporting.earlierActions[signal], nullptr);
  if (info->si_code <= 0 || signal == SIGTRAP) ::raise(signal);
}

void onReportedSignal(int signal, siginfo_t* info, void* context) {
  const int earlierError = errno;
  signal == stackRequest ? onStackRequest(info, context) : onFaultSignal(signal, info, context);
  errno = earlierError;
}

void reportEnd() {
  if (reporting.process == ::getpid() && !reporting.hasHung) reportOwnStack();
}

/// A sanitizer that has found a fault ends the process without a signal.
void setSanitizerCallback(void (*callback)()) {
  if (void* setter = ::dlsym(RTLD_DEFAULT, "__sanitizer_set_death_callback"))
    reinterpret_cast<void (*)(void (*)())>(setter)(callback);
}

}  // namespace

StackReports::StackReports() {
  moveToThisProcess();
  // After a stack overflow, the handler needs a stack of its own.
  stack_t own{};
  if (::sigaltstack(nullptr, &own) == 0 && (own.ss_flags & SS_DISABLE) != 0) {
    own = {.ss_sp = reporting.signalStack.data(), .ss_size = reporting.signalStack.size()};
    ::sigaltstack(&own, nullptr);
  }
  struct sigaction action {};
  action.sa_sigaction = onReportedSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  ::sigaddset(&action.sa_mask, stackRequest);
  for (const int signal : reportedSignals)
    ::sigaction(signal, &action, &reporting.earlierActions[signal]);
  [[maybe_unused]] static const int once = std::atexit(reportEnd);
  setSanitizerCallback(reportEnd);
}

// The library may be unloaded next.
StackReports::~StackReports() {
  reporting.process = 0;
  setSanitizerCallback(nullptr);
  for (const int signal : reportedSignals) {
    if (isHandledHere(signal)) ::sigaction(signal, &reporting.earlierActions[signal], nullptr);
  }
  stack_t own{};
  if (::sigaltstack(nullptr, &own) == 0 && own.ss_sp == reporting.signalStack.data()) {
    own.ss_flags = SS_DISABLE;
    ::sigaltstack(&own, nullptr);
  }
}

void StackReports::moveToThisProcess() {
  reporting.gameThread = ::pthread_self();
  reporting.process = ::getpid();
}

void askForStack(std::int64_t process) {
  if (process != 0) ::kill(static_cast<pid_t>(process), stackRequest);
}

}  // namespace replay::os
