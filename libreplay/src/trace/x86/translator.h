#pragma once

// Copies machine code so that the copy does what the original does, but calls a handler before each
// store, call and return. The game's stack and registers hold only what they would without it. So
// the game can go on in its own code at any instruction.

#include <array>
#include <deque>
#include <memory_resource>
#include <unordered_map>

#include "trace/process_map.h"
#include "trace/x86/instruction.h"

namespace replay::x86 {

/// The game's registers while the handler runs.
struct Registers {
  alignas(64) std::array<std::array<std::uint8_t, 64>, 32> vectors;
  std::array<std::uint64_t, 8> masks;
  std::array<std::uint64_t, 16> general;
  std::uint64_t flags;
  std::uintptr_t next;  ///< Where the game goes on after the handler.
  std::uint64_t spare;  ///< Holds a register that a copied instruction has borrowed.
  std::uint32_t stop;   ///< The number of the stop that called the handler.
};

/// A place in the copy that calls the handler.
struct Stop {
  enum class Kind : std::uint8_t {
    Start,        ///< start() was called, and has not returned.
    Link,         ///< The copy of the code at `address` is needed.
    Instruction,  ///< The instruction is about to run.
    Unknown,      ///< The instruction cannot be copied.
  };

  Kind kind = Kind::Start;
  bool isEveryInstruction = false;  ///< This copy stops at each instruction.
  ProcessMap::Module::Kind owner = ProcessMap::Module::Kind::Game;
  std::uintptr_t address = 0;  ///< In the game's own code.
  std::uintptr_t resume = 0;   ///< Where the copy goes on. It is 0 if the handler must jump.
  Instruction instruction;
};

class Translator {
 public:
  enum class Vectors : std::uint8_t { Sse, Avx, Avx512 };
  /// It runs on a stack of its own, and must set `Registers::next`.
  using Handler = void (*)(void* context);

  /// Where an instruction of the copy came from.
  struct Origin {
    std::uintptr_t copy = 0;
    std::uintptr_t address = 0;
    std::uint8_t borrowed = NoRegister;  ///< Its value is in `Registers::spare`.
  };

  /// `memory` is aligned to a page, and can be both written and run. Nothing is allocated but from
  /// `resource`, since the game may be inside malloc().
  Translator(std::span<std::uint8_t> memory, Vectors vectors, Handler handler, void* context,
             const ProcessMap& process, std::pmr::memory_resource* resource);

  [[nodiscard]] Registers& registers() const { return *registers_; }
  [[nodiscard]] const Stop& currentStop() const { return stops_[registers_->stop]; }
  /// A function that calls the handler, with the stop Start.
  [[nodiscard]] std::uintptr_t start() const { return start_; }
  /// Code that loads the registers, and goes to `Registers::next`.
  [[nodiscard]] std::uintptr_t leave() const { return leave_; }

  /// The copy of the code at `address`, or 0 if that is in no module. Throws std::bad_alloc.
  std::uintptr_t copyOf(std::uintptr_t address, bool isEveryInstruction);
  /// Makes a Link go straight to `copy` from now on.
  static void link(const Stop& stop, std::uintptr_t copy);
  /// For a copy that begins with a stop: where it goes on after that.
  static std::uintptr_t pastStop(std::uintptr_t copy);
  /// Where to go on with a system call that starts a thread or a process. The new one runs the
  /// game's own code.
  static std::uintptr_t resumeWithChild(const Stop& stop);
  /// Null if `address` is not in the copy.
  [[nodiscard]] const Origin* originOf(std::uintptr_t address) const;

 private:
  [[nodiscard]] std::uintptr_t here() const { return reinterpret_cast<std::uintptr_t>(end_); }
  void put(std::initializer_list<int> bytes);
  template <typename Number>
  void putNumber(Number number);
  void putOperand(int reg, const void* place, int bytesAfter = 0);
  void putMove(bool isSaving, int reg, const void* place);
  void putRegisters(bool isSaving, Vectors vectors);
  void putJump(std::uintptr_t to);
  void putStop(Stop stop);
  void putLink(Stop stop, std::uintptr_t to);
  void putCopy(const Stop& stop);
  void putSystemCall(const Stop& stop);
  /// Returns whether the next instruction follows in the same copy.
  bool putInstruction(const Stop& stop);

  const ProcessMap& process_;
  std::span<std::uint8_t> memory_;
  Registers* registers_;
  std::uint8_t* end_;
  std::uintptr_t enter_ = 0;
  std::uintptr_t leave_ = 0;
  std::uintptr_t start_ = 0;
  std::pmr::deque<Stop> stops_;
  std::pmr::vector<Origin> origins_;
  std::pmr::unordered_map<std::uintptr_t, std::uintptr_t> copies_;
};

}  // namespace replay::x86
