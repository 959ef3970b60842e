#pragma once

#include <ucontext.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>

namespace replay::os {

/// The registers of the code that a signal has interrupted. Changes apply when the handler returns.
class InterruptedCode {
 public:
  explicit InterruptedCode(void* context)
      : registers_(static_cast<ucontext_t*>(context)->uc_mcontext) {}

  static std::uintptr_t& wordAt(std::uintptr_t address) {
    return *reinterpret_cast<std::uintptr_t*>(address);  // NOLINT(performance-no-int-to-ptr)
  }

#if defined(__x86_64__)
  /// Whether a call's return address is the word below the caller's stack pointer.
  static constexpr bool pushesReturnAddress = true;
  [[nodiscard]] std::uintptr_t instruction() const { return registers_.gregs[REG_RIP]; }
  void goTo(std::uintptr_t address) { registers_.gregs[REG_RIP] = static_cast<greg_t>(address); }
  /// For code that has only just been called: goes back into the instruction that called it.
  void undoCall() {
    goTo(wordAt(registers_.gregs[REG_RSP]) - 1);
    registers_.gregs[REG_RSP] += sizeof(std::uintptr_t);
  }
  /// Whether the signal has cut a wait short. A system call leaves its return address in RCX.
  [[nodiscard]] bool wasWaiting() const {
    return registers_.gregs[REG_RAX] == -EINTR &&
           registers_.gregs[REG_RCX] == registers_.gregs[REG_RIP];
  }
  /// These two are for a system call that a filter has trapped. `position` is at most 2.
  [[nodiscard]] std::uintptr_t argumentOfSystemCall(int position) const {
    return registers_.gregs[position == 0 ? REG_RDI : position == 1 ? REG_RSI : REG_RDX];
  }
  void endSystemCall(long result) { registers_.gregs[REG_RAX] = result; }
#elif defined(__aarch64__)
  static constexpr bool pushesReturnAddress = false;
  [[nodiscard]] std::uintptr_t instruction() const { return registers_.pc; }
  void goTo(std::uintptr_t address) { registers_.pc = address; }
  void undoCall() { goTo(registers_.regs[30] - 1); }
  [[nodiscard]] bool wasWaiting() const {
    return static_cast<std::int64_t>(registers_.regs[0]) == -EINTR;
  }
  [[nodiscard]] std::uintptr_t argumentOfSystemCall(int position) const {
    return registers_.regs[position];
  }
  void endSystemCall(long result) { registers_.regs[0] = result; }
#else
  static constexpr bool pushesReturnAddress = false;
  [[nodiscard]] std::uintptr_t instruction() const { return UINTPTR_MAX; }
  void goTo(std::uintptr_t /*address*/) {}
  void undoCall() {}
  [[nodiscard]] bool wasWaiting() const { return false; }
  [[nodiscard]] std::uintptr_t argumentOfSystemCall(int /*position*/) const { return 0; }
  [[noreturn]] void endSystemCall(long /*result*/) { std::abort(); }
#endif

 private:
  mcontext_t& registers_;
};

}  // namespace replay::os
