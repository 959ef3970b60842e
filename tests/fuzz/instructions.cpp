#include "fuzz/instructions.h"

#include "fuzz/targets.h"
#include "trace/x86/instruction.h"

namespace replay::fuzz {

void decodeInstructions(Bytes input) {
  using x86::Instruction;
  for (; !input.empty(); input = input.subspan(1)) {
    const std::optional<Instruction> instruction = x86::decode(input);
    if (!instruction) continue;
    const std::size_t length = instruction->length;
    require(length > 0 && length <= std::min(input.size(), x86::longestInstruction),
            "an instruction lies within its bytes");
    require(x86::decode(input.first(length)) && !x86::decode(input.first(length - 1)),
            "an instruction needs all of its bytes, and no others");
    require(instruction->target != Instruction::Target::Memory ||
                (instruction->address && instruction->size > 0 && instruction->size <= 64),
            "a store has a place and a size");
    require(instruction->mask == Instruction::Mask::None || instruction->elementSize > 0,
            "a masked store has elements");
    require(instruction->targetRegister <
                (instruction->target == Instruction::Target::General ? 16 : 32),
            "a result is in a register that exists");
  }
}

}  // namespace replay::fuzz
