#include "os/posix/call_stack.h"

#include <cxxabi.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>

#include "os/process.h"
#include "os/stacks.h"

namespace replay::os {

extern "C" [[gnu::visibility("hidden")]] _Unwind_Reason_Code replayNoteThrow(int, _Unwind_Action,
                                                                             std::uint64_t,
                                                                             _Unwind_Exception*,
                                                                             _Unwind_Context*);

namespace {

// The unwinder gives its hook no place to put anything.
thread_local CallStack thrownCalls;

_Unwind_Reason_Code addCall(_Unwind_Context* context, void* into) {
  CallStack& stack = *static_cast<CallStack*>(into);
  const auto isIn = [start = ::_Unwind_GetRegionStart(context)](auto* function) {
    return start == reinterpret_cast<std::uintptr_t>(function);
  };
  if (isIn(static_cast<void (*)(void (*)(const void*), const void*)>(callGame)))
    return _URC_END_OF_STACK;
  // In a stripped file, nothing else would tell these and their callees from the game's code.
  if (isIn(replayNoteThrow) || isIn(::_Unwind_RaiseException) || isIn(::abi::__cxa_throw) ||
      isIn(::exit)) {
    stack.size = 0;
    return _URC_NO_REASON;
  }
  int wasInterrupted = 0;
  const std::uintptr_t next = ::_Unwind_GetIPInfo(context, &wasInterrupted);
  // The calls so far were those of a signal handler.
  if (wasInterrupted != 0) stack.size = 0;
  if (next == 0 || stack.size == stack.calls.size()) return _URC_END_OF_STACK;
  stack.calls[stack.size++] = {wasInterrupted != 0 ? next : next - 1, ::_Unwind_GetCFA(context)};
  return _URC_NO_REASON;
}

}  // namespace

std::atomic<void (*)()> afterGameReturns;

void CallStack::capture() {
  size = 0;
  ::_Unwind_Backtrace(addCall, this);
}

bool LoadedFile::find(std::uintptr_t address) {
  struct Search {
    std::uintptr_t address;
    std::uintptr_t bias = 0;
    const char* name = nullptr;
  } search{address};
  const auto visit = [](dl_phdr_info* file, std::size_t /*size*/, void* state) {
    Search& own = *static_cast<Search*>(state);
    for (const auto& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
      if (segment.p_type != PT_LOAD ||
          own.address - file->dlpi_addr - segment.p_vaddr >= segment.p_memsz) {
        continue;
      }
      own.bias = file->dlpi_addr;
      own.name = file->dlpi_name;
      return 1;
    }
    return 0;
  };
  if (::dl_iterate_phdr(visit, &search) == 0) return false;
  bias = search.bias;
  const std::string_view name = search.name;
  length = 0;
  if (name.empty()) {
    length = std::max<ssize_t>(::readlink(ownProgram, letters.data(), letters.size()), 0);
  } else if (name.front() != '/' && ::getcwd(letters.data(), letters.size()) != nullptr) {
    length = std::strlen(letters.data());
    letters[length++] = '/';
  }
  length += name.copy(letters.data() + length, letters.size() - length);
  return length > 0;
}

// An exception first searches for its handler, and leaves the stack as it is. It asks the
// *personality routine* of each frame on the way. So this one sees the place of the throw, and
// costs nothing for an exception that the game catches itself.
extern "C" [[gnu::used]] _Unwind_Reason_Code replayNoteThrow(int /*version*/,
                                                             _Unwind_Action actions,
                                                             std::uint64_t /*type*/,
                                                             _Unwind_Exception* /*exception*/,
                                                             _Unwind_Context* /*context*/) {
  if ((actions & _UA_SEARCH_PHASE) != 0) thrownCalls.capture();
  return _URC_CONTINUE_UNWIND;
}

// It must have nothing to clean up, since that would need the usual personality routine.
[[gnu::noinline, gnu::no_sanitize_address, gnu::no_sanitize_thread]] void callGame(
    void (*work)(const void*), const void* argument) {
#if defined(__GCC_HAVE_DWARF2_CFI_ASM) && (defined(__x86_64__) || defined(__aarch64__))
  asm volatile(".cfi_personality 0x1b, replayNoteThrow");
#endif
  thrownCalls.size = 0;
  work(argument);
  if (void (*const action)() = afterGameReturns.load(std::memory_order_relaxed)) action();
}

Stack thrownStack() {
  Stack stack;
  LoadedFile file;
  for (const CallStack::Call& call : thrownCalls.found()) {
    if (file.find(call.address))
      stack.push_back({.module = std::string(file.path()), .address = call.address - file.bias});
  }
  return stack;
}

}  // namespace replay::os
