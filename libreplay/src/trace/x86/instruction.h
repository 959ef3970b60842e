#pragma once

// Decodes as much of an x86-64 instruction as it takes to move it, and to say what it writes.

#include <optional>

#include "replay/records.h"
#include "trace/machine_type.h"

namespace replay::x86 {

/// The processor's numbers for the general registers that have a role here.
enum Register : std::uint8_t { Rax, Rcx, Rdx, Rbx, Rsp, Rbp, Rsi, Rdi, R10 = 10, NoRegister = 16 };

constexpr std::size_t longestInstruction = 15;
/// A function may begin with endbr64, which has this length.
constexpr std::size_t landingPadSize = 4;

struct Instruction {
  enum class Flow : std::uint8_t {
    Next,
    Branch,  ///< A jump with a condition.
    Jump,
    Call,
    Return,
    SystemCall,
    Mark,  ///< A no-op whose displacement may be a TraceMark.
  };
  /// Where its result goes. A push, a comparison and a shuffle have none.
  enum class Target : std::uint8_t { None, General, Vector, Memory, String };
  /// What chooses the elements that a vector store writes.
  enum class Mask : std::uint8_t { None, MaskRegister, SignBits };

  /// The operand in memory. Its displacement is exact only for a store, a jump or a call.
  struct Address {
    std::uint8_t base = NoRegister;
    std::uint8_t index = NoRegister;
    std::uint8_t scale = 1;
    bool isRelative = false;  ///< It counts from the next instruction.
    bool isThreadLocal = false;
    std::int32_t displacement = 0;
  };

  std::uint8_t length = 0;
  Flow flow = Flow::Next;
  bool isIndirect = false;     ///< A jump or call goes to `address`'s content, or to `rm`'s.
  std::uint8_t shortForm = 0;  ///< The opcode of a branch with a distance of one byte.
  std::int32_t distance = 0;   ///< Of a direct jump or call. For a return: the bytes that it drops.
  std::optional<Address> address;

  std::uint8_t reg = 0;  ///< The registers that the ModRM byte and a VEX prefix name.
  std::uint8_t rm = 0;
  std::uint8_t third = NoRegister;
  std::uint8_t modRmOffset = 0;
  /// Which bit extends the number of the base register. `baseBit` is 0 if there is none.
  std::uint8_t baseBitOffset = 0;
  std::uint8_t baseBit = 0;

  Target target = Target::None;
  std::uint8_t targetRegister = 0;
  MachineType type = MachineType::Unknown;
  std::uint8_t size = 0;  ///< Of the result, in bytes. For a string: of one element.
  bool isCopy = false;    ///< The result is a register or a place in memory, unchanged.
  bool isSubtraction = false;
  bool isRepeated = false;
  bool isBookkeeping = false;  ///< A push, a pop or a no-op.
  std::uint16_t sources = 0;   ///< A bit for each general register that the result is made from.
  Mask mask = Mask::None;
  std::uint8_t maskRegister = 0;
  std::uint8_t elementSize = 0;  ///< Of a masked store.

  /// Whether it jumps through a pointer of its module, as a jump to another module does.
  [[nodiscard]] bool jumpsToImport() const {
    return flow == Flow::Jump && address && address->isRelative;
  }
};

/// Reads no byte past the instruction's end. Gives nothing for one that is cut off, unknown,
/// privileged or a trap.
std::optional<Instruction> decode(Bytes code);

}  // namespace replay::x86
