#pragma once

#include "trace/step_log.h"
#include "trace/x86/translator.h"

namespace replay::x86 {

/// Follows a game's calls, and logs its writes, notes and lines.
class Observer {
 public:
  /// It borrows all of its arguments.
  Observer(StepLog& log, const ProcessMap& process, const Registers& registers,
           std::span<const FieldPlace> fields, std::optional<TraceRequest::Window> window);

  /// Call it at each stop, before anything else. It reads the results of the last instructions.
  void catchUp();
  /// The instruction is about to run.
  void see(const Stop& stop);
  /// A call has pushed its return address, or a jump may be a tail call.
  void enter(const Stop& from, std::uintptr_t target);
  /// A call, a jump or a return has come to `address`.
  void arrive(std::uintptr_t address);
  /// Forgets a write whose result was not seen. It may never have happened.
  void dropUnfinishedWrite();

  /// Logs no lines until it has seen that many more stops.
  void skipLines(std::size_t stops);

  [[nodiscard]] bool wantsLines() const;
  [[nodiscard]] std::size_t linesSinceSkip() const { return linesSinceSkip_; }
  [[nodiscard]] bool isPastWindow() const { return log_.events.size() >= window_.last; }
  [[nodiscard]] bool isFull() const { return log_.events.size() >= 2 * StepLog::mostWrites; }
  [[nodiscard]] std::uintptr_t addressOfOperand(const Stop& stop) const;

 private:
  enum class Role : std::uint8_t { Game, Replay, Allocator };

  /// A call that is under way.
  struct Frame {
    std::uintptr_t returnSlot = 0;  ///< Where its return address is on the stack.
    Role role = Role::Game;
    Role calleesRole = Role::Game;
    std::uintptr_t callSite = 0;  ///< 0 if the caller is not the game's code.
    /// The innermost call from the game's code, once it is in the log.
    std::optional<std::uint32_t> call;
    std::uintptr_t entry = 0;
    std::size_t allocatedSize = 0;
  };

  [[nodiscard]] bool isGame(const Stop& stop) const;
  [[nodiscard]] bool isOnStack(std::uintptr_t address);
  [[nodiscard]] bool touchesField(std::uintptr_t address, std::size_t size) const;
  [[nodiscard]] std::uint64_t maskOf(const Instruction& instruction) const;
  std::uint32_t currentCall();
  CodePlace placeOf(const Stop& stop);
  void seeMark(const Stop& stop);
  void seeStore(const Stop& stop);
  void addWrite(const Stop& stop, std::uintptr_t address, std::size_t size);
  void addStore(std::uintptr_t address, std::size_t size);
  void addLine(const Stop& stop);
  void finishLine();

  StepLog& log_;
  const ProcessMap& process_;
  const Registers& registers_;
  std::span<const FieldPlace> fields_;
  std::uintptr_t stackTop_ = 0;
  std::pmr::vector<Frame> frames_;

  std::size_t finishedStores_ = 0;
  std::size_t storedBytes_ = 0;
  bool isEventOpen_ = false;  // The last event takes further stores.

  bool hasWindow_;
  TraceRequest::Window window_;
  std::size_t linesLeft_;
  std::size_t linesSinceSkip_ = 0;
  std::size_t stopsToSkip_ = 0;
  const Instruction* unfinishedLine_ = nullptr;
  bool isResultFromAddress_ = false;
  std::uint16_t fromAddresses_ = 0;  // A bit for each register that was computed from a pointer.
};

}  // namespace replay::x86
