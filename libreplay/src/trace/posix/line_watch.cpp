#include "trace/line_watch.h"

#include "abi/trace_marks.h"

#ifdef REPLAY_TRACES_NATIVE_CODE

#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <map>

#include "trace/process_map.h"

namespace replay {
namespace {

class BreakpointWatch final : public LineWatch {
 public:
  /// A signal's handler has no other way to find the watch.
  static inline std::atomic<BreakpointWatch*> current;

  BreakpointWatch(std::vector<std::uintptr_t> addresses, std::size_t most)
      : addresses_(std::move(addresses)), most_(most) {
    for (const std::uintptr_t address : addresses_)
      breakpoints_[address].original = *memoryAt(address);
    current = this;
    struct sigaction action {};
    action.sa_sigaction = onTrap;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    ::sigaction(SIGTRAP, &action, &gamesAction_);
    for (const std::uintptr_t address : addresses_) *memoryAt(address) = trapInstruction;
  }
  BreakpointWatch(const BreakpointWatch&) = delete;
  BreakpointWatch& operator=(const BreakpointWatch&) = delete;
  ~BreakpointWatch() override {
    for (const auto& [address, breakpoint] : breakpoints_) *memoryAt(address) = breakpoint.original;
    ::sigaction(SIGTRAP, &gamesAction_, nullptr);
    current = nullptr;
  }

  void endCall() override {
    for (auto& [address, breakpoint] : breakpoints_) {
      if (!breakpoint.hasFired) continue;
      breakpoint.hasFired = false;
      breakpoint.calls.push_back(call_);
      if (breakpoint.calls.size() < most_) *memoryAt(address) = trapInstruction;
    }
    ++call_;
  }

  [[nodiscard]] LineRuns runs() const override {
    LineRuns runs;
    for (const std::uintptr_t address : addresses_)
      runs.calls.push_back(breakpoints_.at(address).calls);
    return runs;
  }

 private:
  static constexpr std::uint8_t trapInstruction = 0xcc;

  struct Breakpoint {
    std::uint8_t original = 0;
    std::atomic<bool> hasFired = false;
    std::vector<std::uint32_t> calls;
  };

  static void onTrap(int signal, siginfo_t* /*info*/, void* context) {
    BreakpointWatch& watch = *current;
    greg_t& next = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
    const auto found = watch.breakpoints_.find(next - 1);
    if (found == watch.breakpoints_.end() || found->second.original == trapInstruction) {
      ::sigaction(signal, &watch.gamesAction_, nullptr);
      ::raise(signal);
      return;
    }
    *memoryAt(--next) = found->second.original;
    found->second.hasFired = true;
  }

  std::vector<std::uintptr_t> addresses_;  // By place.
  std::size_t most_;
  std::map<std::uintptr_t, Breakpoint> breakpoints_;
  struct sigaction gamesAction_ {};
  std::uint32_t call_ = 0;
};

}  // namespace

std::unique_ptr<LineWatch> LineWatch::create(const LineWatchRequest& request) {
  if (BreakpointWatch::current != nullptr) return nullptr;
  const ProcessMap process = mapThisProcess();
  const auto pageSize = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  std::vector<std::uintptr_t> addresses;
  for (const StackFrame& place : request.places) {
    const auto module = std::ranges::find(process.modules, place.module, &ProcessMap::Module::path);
    if (module == process.modules.end()) return nullptr;
    const std::uintptr_t address = addresses.emplace_back(module->bias + place.address);
    if (address < module->codeStart || address >= module->codeEnd ||
        ::mprotect(memoryAt(address - address % pageSize), pageSize,
                   PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
      return nullptr;
  }
  return std::make_unique<BreakpointWatch>(std::move(addresses), request.most);
}

}  // namespace replay

#endif
