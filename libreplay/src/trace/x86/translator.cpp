#include "trace/x86/translator.h"

#include <algorithm>
#include <cstring>

namespace replay::x86 {
namespace {

// The memory begins with the handler's stack. The registers and the code follow, each in its own
// pages, since a write to a page of code is slow.
constexpr std::size_t handlerStackSize = 1 << 20;
constexpr std::size_t codeOffset = handlerStackSize + (1 << 16);
constexpr int stopSize = 15;
constexpr std::ptrdiff_t longestTranslation = 256;
constexpr int longestRun = 64;

/// Whether this is the stub through which one module calls another.
bool isImportStub(std::uintptr_t address) {
  auto instruction = decode({memoryAt(address), longestInstruction});
  if (instruction && instruction->isBookkeeping && instruction->length == landingPadSize)
    instruction = decode({memoryAt(address + landingPadSize), longestInstruction});
  return instruction && instruction->jumpsToImport();
}

bool mayWriteOffStack(const Instruction& instruction) {
  return instruction.target == Instruction::Target::String ||
         (instruction.target == Instruction::Target::Memory && instruction.address->base != Rsp);
}

}  // namespace

Translator::Translator(std::span<std::uint8_t> memory, Vectors vectors, Handler handler,
                       void* context, const ProcessMap& process,
                       std::pmr::memory_resource* resource)
    : process_(process),
      memory_(memory),
      registers_(new (memory.data() + handlerStackSize) Registers{}),
      end_(memory.data() + codeOffset),
      stops_(resource),
      origins_(resource),
      copies_(resource) {
  const auto putHandlerStack = [&] {
    put({0x48, 0x8d});  // lea rsp, [top]
    putOperand(Rsp, registers_);
  };
  enter_ = here();
  putRegisters(true, vectors);
  putHandlerStack();
  put({0x9c, 0x8f});  // pushf; pop [flags]
  putOperand(0, &registers_->flags);
  if (vectors != Vectors::Sse) put({0xc5, 0xf8, 0x77});  // vzeroupper
  put({0xfc, 0x48, 0xbf});                               // cld; mov rdi, context
  putNumber(context);
  put({0x48, 0xb8});  // mov rax, handler
  putNumber(handler);
  put({0xff, 0xd0});  // call rax

  leave_ = here();
  putHandlerStack();
  put({0xff});  // push [flags]; popf
  putOperand(6, &registers_->flags);
  put({0x9d});
  putRegisters(false, vectors);
  put({0xff});  // jmp [next]
  putOperand(4, &registers_->next);

  start_ = here();
  putStop({});
}

void Translator::put(std::initializer_list<int> bytes) {
  for (const int byte : bytes) *end_++ = static_cast<std::uint8_t>(byte);
}

template <typename Number>
void Translator::putNumber(Number number) {
  std::memcpy(end_, static_cast<const void*>(&number), sizeof number);
  end_ += sizeof number;
}

void Translator::putOperand(int reg, const void* place, int bytesAfter) {
  put({(reg & 7) << 3 | 5});
  putNumber(
      static_cast<std::int32_t>(static_cast<const std::uint8_t*>(place) - end_ - 4 - bytesAfter));
}

void Translator::putMove(bool isSaving, int reg, const void* place) {
  put({reg < 8 ? 0x48 : 0x4c, isSaving ? 0x89 : 0x8b});
  putOperand(reg, place);
}

// Plain moves take a fifth of the time of xsave and xrstor. The handler uses no other registers.
void Translator::putRegisters(bool isSaving, Vectors vectors) {
  for (int reg = 0; reg < 16; ++reg) putMove(isSaving, reg, &registers_->general[reg]);
  for (int reg = 0; reg < (vectors == Vectors::Avx512 ? 32 : 16); ++reg) {
    const int lowHalf = (reg & 8) == 0 ? 0x80 : 0;
    if (vectors == Vectors::Avx512) put({0x62, lowHalf | (reg < 16 ? 0x71 : 0x61), 0x7c, 0x48});
    if (vectors == Vectors::Avx) put({0xc5, lowHalf | 0x7c});
    if (vectors == Vectors::Sse) put({reg < 8 ? 0x40 : 0x44, 0x0f});
    put({isSaving ? 0x11 : 0x10});  // movups
    putOperand(reg, &registers_->vectors[reg]);
  }
  for (int reg = 0; vectors == Vectors::Avx512 && reg < 8; ++reg) {
    put({0xc4, 0xe1, 0xf8, isSaving ? 0x91 : 0x90});  // kmovq
    putOperand(reg, &registers_->masks[reg]);
  }
}

void Translator::putJump(std::uintptr_t to) {
  put({0xe9});
  putNumber(static_cast<std::int32_t>(to - here() - 4));
}

void Translator::putStop(Stop stop) {
  put({0xc7});  // mov [stop], number
  putOperand(0, &registers_->stop, 4);
  putNumber(static_cast<std::uint32_t>(stops_.size()));
  putJump(enter_);
  stop.resume = here();
  stops_.push_back(stop);
}

void Translator::putLink(Stop stop, std::uintptr_t to) {
  stop.kind = Stop::Kind::Link;
  stop.address = to;
  putStop(stop);
}

void Translator::link(const Stop& stop, std::uintptr_t copy) {
  const std::uintptr_t from = stop.resume - stopSize;
  const auto distance = static_cast<std::int32_t>(copy - from - 5);
  *memoryAt(from) = 0xe9;
  std::memcpy(memoryAt(from + 1), &distance, sizeof distance);
}

std::uintptr_t Translator::pastStop(std::uintptr_t copy) { return copy + stopSize; }

void Translator::putCopy(const Stop& stop) {
  const Instruction& instruction = stop.instruction;
  // The copy may be too far from the data for a relative address. So a register that the
  // instruction does not use stands in for the instruction pointer.
  std::uint8_t borrowed = NoRegister;
  if (instruction.address && instruction.address->isRelative) {
    for (const Register each : {Rbp, Rsi, Rdi}) {
      if (each != instruction.reg && each != instruction.third) borrowed = each;
    }
    putMove(true, borrowed, &registers_->spare);
    put({0x48, 0xb8 + borrowed});
    putNumber<std::uint64_t>(stop.address + instruction.length);
  }
  origins_.push_back({here(), stop.address, borrowed});
  std::uint8_t* copy = end_;
  end_ = std::copy_n(memoryAt(stop.address), instruction.length, copy);
  if (borrowed == NoRegister) return;
  std::uint8_t& modRm = copy[instruction.modRmOffset];
  modRm = 0x80 | (modRm & 0x38) | borrowed;
  if (instruction.rm >= 8) copy[instruction.baseBitOffset] ^= instruction.baseBit;
  putMove(false, borrowed, &registers_->spare);
}

void Translator::putSystemCall(const Stop& stop) {
  put({0x0f, 0x05, 0xeb, 23});  // syscall; jmp end
  // A system call spoils rcx anyway, and these instructions keep the flags.
  put({0x0f, 0x05, 0x48, 0x89, 0xc1});  // syscall; mov rcx, rax
  put({0xe3, 2, 0xeb, 14});             // jrcxz child; jmp end
  put({0xff, 0x25, 0, 0, 0, 0});        // child: jmp [the address that follows]
  putNumber<std::uint64_t>(stop.address + stop.instruction.length);
}

std::uintptr_t Translator::resumeWithChild(const Stop& stop) { return stop.resume + 4; }

bool Translator::putInstruction(const Stop& stop) {
  using enum Instruction::Flow;
  const Instruction& instruction = stop.instruction;
  const std::uintptr_t target = stop.address + instruction.length + instruction.distance;
  // A jump to another module is a tail call. Its stop lets the stack show where that came from.
  const bool isLeaving =
      instruction.flow == Call || instruction.flow == Return ||
      (instruction.flow == Jump && (instruction.isIndirect || isImportStub(target)));
  if (stop.isEveryInstruction || isLeaving || instruction.flow == SystemCall ||
      instruction.flow == Mark || mayWriteOffStack(instruction))
    putStop(stop);
  if (isLeaving) {
    stops_.back().resume = 0;
    return false;
  }
  if (instruction.flow == Branch) put({instruction.shortForm, 2, 0xeb, stopSize});
  if (instruction.flow == Branch || instruction.flow == Jump) putLink(stop, target);
  if (instruction.flow == SystemCall) putSystemCall(stop);
  if (instruction.flow == Next) putCopy(stop);
  return instruction.flow != Jump;
}

std::uintptr_t Translator::copyOf(std::uintptr_t address, bool isEveryInstruction) {
  std::uintptr_t& copy = copies_[address * 2 + (isEveryInstruction ? 1 : 0)];
  if (copy != 0) return copy;
  const ProcessMap::Module* module = process_.moduleAt(address);
  if (module == nullptr) return 0;
  Stop stop{
      .kind = Stop::Kind::Instruction,
      .isEveryInstruction = isEveryInstruction && module->kind == ProcessMap::Module::Kind::Game,
      .owner = module->kind,
      .address = address};
  copy = here();
  for (int count = 0; count < longestRun; ++count) {
    if (memory_.data() + memory_.size() - end_ < longestTranslation) throw std::bad_alloc();
    const auto instruction = decode({memoryAt(stop.address), longestInstruction});
    if (!instruction) {
      stop.kind = Stop::Kind::Unknown;
      putStop(stop);
      return copy;
    }
    stop.instruction = *instruction;
    if (!putInstruction(stop)) return copy;
    stop.address += instruction->length;
  }
  putLink(stop, stop.address);
  return copy;
}

const Translator::Origin* Translator::originOf(std::uintptr_t address) const {
  // The handler may have been stopped while it moved the list.
  if (address < start_ || address >= here()) return nullptr;
  const auto found = std::ranges::lower_bound(origins_, address, {}, &Origin::copy);
  return found != origins_.end() && found->copy == address ? &*found : nullptr;
}

}  // namespace replay::x86
