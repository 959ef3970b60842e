// Runs a call from translated copies of its code, and lets it go on in its own code whenever
// anything unusual happens.

#include "abi/trace_marks.h"

#ifdef REPLAY_TRACES_NATIVE_CODE

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstring>
#include <ctime>

#include "replay/error.h"
#include "trace/posix/rehearsal.h"
#include "trace/traced_run.h"
#include "trace/x86/observer.h"

namespace replay {
namespace {

using namespace x86;
using End = StepLog::End;

constexpr std::array faultSignals = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
constexpr std::size_t translationMemory = 64 << 20;
/// A few seconds' worth.
constexpr std::size_t mostStops = 100'000'000;
/// A window that has had so many lines may be far from its end.
constexpr std::size_t linesBeforeSkip = 4'000'000;
constexpr long clone3Call = 435;

/// Memory that comes straight from the system, and so never from the game's heap.
class SystemPages final : public std::pmr::memory_resource {
  void* do_allocate(std::size_t size, std::size_t /*alignment*/) override {
    void* pages = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    return pages;
  }
  void do_deallocate(void* pages, std::size_t size, std::size_t /*alignment*/) override {
    ::munmap(pages, size);
  }
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

class ExecutablePages {
 public:
  ExecutablePages() {
    if (pages_ != MAP_FAILED) return;
    throw Error(ErrorCode::Unsupported,
                "Writes and lines were not traced, since this system gives the game no memory for "
                "new code. Allow that, or call note() in the game.");
  }
  ExecutablePages(const ExecutablePages&) = delete;
  ExecutablePages& operator=(const ExecutablePages&) = delete;
  ~ExecutablePages() { ::munmap(pages_, translationMemory); }

  [[nodiscard]] std::span<std::uint8_t> bytes() const {
    return {static_cast<std::uint8_t*>(pages_), translationMemory};
  }

 private:
  void* pages_ = ::mmap(nullptr, translationMemory, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
};

Translator::Vectors vectorsOfProcessor() {
  if (__builtin_cpu_supports("avx512bw")) return Translator::Vectors::Avx512;
  return __builtin_cpu_supports("avx") ? Translator::Vectors::Avx : Translator::Vectors::Sse;
}

std::int64_t nanosecondsOf(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::uint64_t wordAt(std::uintptr_t address) {
  std::uint64_t word = 0;
  std::memcpy(&word, memoryAt(address), sizeof word);
  return word;
}

class TranslatedRun;
/// A signal's handler has no other way to find the run.
std::atomic<TranslatedRun*> currentRun;

class TranslatedRun final : public TracedRun {
 public:
  TranslatedRun(std::span<const FieldPlace> fields, std::optional<TraceRequest::Window> window)
      : observer_(log_, process_, registers_, fields, window) {}

  [[nodiscard]] const StepLog& log() const override { return log_; }
  [[nodiscard]] const ProcessMap& process() const override { return process_; }

  void run(const std::function<void()>& call) override {
    const std::int64_t ownBefore = nanosecondsOf(CLOCK_THREAD_CPUTIME_ID);
    const std::int64_t allBefore = nanosecondsOf(CLOCK_PROCESS_CPUTIME_ID);
    catchFaults();
    // From its return to the mark, this very function runs as a copy.
    reinterpret_cast<void (*)()>(memoryAt(translator_.start()))();
    call();
    markForTracer<TraceMark::End>();
    releaseFaults();
    observer_.dropUnfinishedWrite();
    const std::int64_t all = nanosecondsOf(CLOCK_PROCESS_CPUTIME_ID) - allBefore;
    log_.hasOtherThreads |= all > nanosecondsOf(CLOCK_THREAD_CPUTIME_ID) - ownBefore;
  }

 private:
  void catchFaults() {
    currentRun = this;
    struct sigaction action {};
    action.sa_sigaction = onFault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (std::size_t index = 0; index < faultSignals.size(); ++index)
      ::sigaction(faultSignals[index], &action, &gamesActions_[index]);
  }

  void releaseFaults() {
    if (currentRun.exchange(nullptr) == nullptr) return;
    for (std::size_t index = 0; index < faultSignals.size(); ++index)
      ::sigaction(faultSignals[index], &gamesActions_[index], nullptr);
  }

  // The instruction runs again in the game's own code. It then faults as it would have, for
  // whichever handler the game has, and with the stack that it would have had.
  static void onFault(int signal, siginfo_t* info, void* context) {
    const bool isSent = info->si_code <= 0;
    if (TranslatedRun* run = currentRun) {
      if (!isSent && ::syscall(SYS_gettid) == run->thread_)
        run->moveToGamesCode(static_cast<ucontext_t*>(context)->uc_mcontext.gregs);
      run->releaseFaults();
    }
    if (isSent) ::raise(signal);
  }

  void moveToGamesCode(greg_t* machine) {
    if (const Translator::Origin* origin = translator_.originOf(machine[REG_RIP])) {
      machine[REG_RIP] = static_cast<greg_t>(origin->address);
      const std::uint8_t borrowed = origin->borrowed;
      if (borrowed != NoRegister) {
        const int slot = borrowed == Rbp ? REG_RBP : borrowed == Rsi ? REG_RSI : REG_RDI;
        machine[slot] = static_cast<greg_t>(registers_.spare);
      }
      log_.end = End::Signal;
    } else if (isAtStop_) {
      // The tracer has read what the instruction was about to use.
      registers_.next = address_;
      machine[REG_RIP] = static_cast<greg_t>(translator_.leave());
      log_.end = End::Signal;
    }
  }

  static void onStop(void* context) {
    TranslatedRun& run = *static_cast<TranslatedRun*>(context);
    const Stop& stop = run.translator_.currentStop();
    run.address_ = stop.address;
    run.isAtStop_ = true;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    try {
      run.registers_.next = run.handle(stop);
    } catch (const std::bad_alloc&) {
      run.registers_.next = run.letGo(End::TooLong);
    }
    run.isAtStop_ = false;
  }

  /// Each of these returns where the game goes on.
  std::uintptr_t handle(const Stop& stop) {
    using enum Instruction::Flow;
    observer_.catchUp();
    if (stop.kind == Stop::Kind::Start) return returnFromCall(0);
    if (stop.kind == Stop::Kind::Unknown) return letGo(End::UnknownInstruction);
    if (stop.kind == Stop::Kind::Link) return link(stop);
    if (++stopCount_ > mostStops || observer_.isFull()) return letGo(End::TooLong);
    if (observer_.linesSinceSkip() >= linesBeforeSkip) skipTowardsWindowsEnd();
    if (stop.isEveryInstruction && !observer_.wantsLines()) return copyOfNext();
    if (rehearsal_.isCopy()) observer_.isPastWindow() ? Rehearsal::end() : rehearsal_.countStop();
    const Instruction& instruction = stop.instruction;
    observer_.see(stop);
    if (stop.resume == 0) return leaveBy(stop);
    if (instruction.flow == SystemCall) return systemCall(stop);
    if (instruction.flow == Mark) {
      if (instruction.address->displacement == static_cast<std::int32_t>(TraceMark::End))
        return letGo(End::Finished);
      address_ += instruction.length;
      return copyOfNext();
    }
    // This write may have opened the window.
    if (!stop.isEveryInstruction && stop.owner == ProcessMap::Module::Kind::Game &&
        observer_.wantsLines())
      return Translator::pastStop(copyOfNext());
    return stop.resume;
  }

  /// Only a window's last lines are kept, and the game runs far quicker while it gives none.
  void skipTowardsWindowsEnd() {
    rehearsal_.start();
    const std::size_t left = rehearsal_.isCopy() ? mostStops : rehearsal_.stops();
    observer_.skipLines(left - std::min(left, StepLog::mostLines));
  }

  std::uintptr_t letGo(End why) {
    if (rehearsal_.isCopy()) Rehearsal::end();
    log_.end = why;
    releaseFaults();
    return address_;
  }

  std::uintptr_t copyOfNext() {
    const std::uintptr_t copy = translator_.copyOf(address_, observer_.wantsLines());
    return copy != 0 ? copy : letGo(End::UnknownCode);
  }

  std::uintptr_t link(const Stop& stop) {
    const std::uintptr_t copy = translator_.copyOf(address_, stop.isEveryInstruction);
    if (copy == 0) return letGo(End::UnknownCode);
    Translator::link(stop, copy);
    return copy;
  }

  /// Nothing may fault between a change of the registers and this.
  void moveTo(std::uintptr_t address) {
    address_ = address;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  std::uintptr_t returnFromCall(std::size_t droppedBytes) {
    moveTo(wordAt(registers_.general[Rsp]));
    registers_.general[Rsp] += sizeof address_ + droppedBytes;
    observer_.arrive(address_);
    return copyOfNext();
  }

  std::uintptr_t leaveBy(const Stop& stop) {
    const Instruction& instruction = stop.instruction;
    if (instruction.flow == Instruction::Flow::Return) return returnFromCall(instruction.distance);
    const std::uintptr_t next = stop.address + instruction.length;
    const std::uintptr_t target = !instruction.isIndirect ? next + instruction.distance
                                  : instruction.address   ? wordAt(observer_.addressOfOperand(stop))
                                                          : registers_.general[instruction.rm];
    if (instruction.flow == Instruction::Flow::Call) {
      std::memcpy(memoryAt(registers_.general[Rsp] - sizeof next), &next, sizeof next);
      std::atomic_signal_fence(std::memory_order_seq_cst);
      registers_.general[Rsp] -= sizeof next;
    }
    moveTo(target);
    observer_.enter(stop, target);
    observer_.arrive(target);
    return copyOfNext();
  }

  std::uintptr_t systemCall(const Stop& stop) {
    const auto number = static_cast<long>(registers_.general[Rax]);
    const auto signal = static_cast<int>(registers_.general[Rdi]);
    rehearsal_.seeSystemCall(number, registers_.general[R10]);
    if (number == SYS_kill || number == SYS_tkill || number == SYS_tgkill ||
        number == SYS_rt_sigreturn ||
        (number == SYS_rt_sigaction && std::ranges::count(faultSignals, signal) > 0))
      return letGo(End::Signal);
    if (number != SYS_clone && number != clone3Call && number != SYS_fork && number != SYS_vfork)
      return stop.resume;
    return Translator::resumeWithChild(stop);
  }

  SystemPages pages_;
  std::pmr::monotonic_buffer_resource memory_{1 << 20, &pages_};
  StepLog log_{&memory_};
  ProcessMap process_ = mapThisProcess();
  ExecutablePages code_;
  Translator translator_{code_.bytes(), vectorsOfProcessor(), onStop, this, process_, &memory_};
  Registers& registers_ = translator_.registers();
  Observer observer_;
  Rehearsal rehearsal_;

  long thread_ = ::syscall(SYS_gettid);
  std::array<struct sigaction, faultSignals.size()> gamesActions_{};
  std::uintptr_t address_ = 0;  // The game's instruction that `registers_` are for.
  bool isAtStop_ = false;
  std::size_t stopCount_ = 0;
};

bool hasShadowStack() {
  std::uint64_t pointer = 0;
  asm volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(pointer));  // rdssp rax, or a no-op
  return pointer != 0;
}

}  // namespace

std::unique_ptr<TracedRun> TracedRun::prepare(std::span<const FieldPlace> fields,
                                              std::optional<TraceRequest::Window> window) {
  const auto refuse = [](const std::string& reason) {
    throw Error(ErrorCode::Unsupported, "Writes and lines were not traced, since " + reason);
  };
  // A sanitizer would check the tracer's reads of the game's memory, and of its own tables.
  for (const char* name : {"__asan_init", "__msan_init", "__tsan_init"}) {
    if (::dlsym(RTLD_DEFAULT, name) != nullptr)
      refuse("the game has a sanitizer. Build it without one.");
  }
  if (hasShadowStack()) refuse("the processor checks the game's returns. Turn off shadow stacks.");
  if (currentRun != nullptr) refuse("another game in the process is being traced.");
  return std::make_unique<TranslatedRun>(fields, window);
}

}  // namespace replay

#endif
