#include "trace/x86/instruction.h"

#include <array>

namespace replay::x86 {
namespace {

using Flow = Instruction::Flow;
using Target = Instruction::Target;

/// The opcode maps, by the bytes that introduce them.
enum OpcodeMap : std::uint8_t { OneByte, Map0F, Map0F38, Map0F3A };
/// The prefix that chooses among the forms of a vector instruction, in the order of a VEX prefix.
enum VectorPrefix : std::uint8_t { NoPrefix, Prefix66, PrefixF3, PrefixF2 };
/// What arithmetic with each of those prefixes works on.
constexpr std::array floatTypes = {MachineType::Floats, MachineType::Doubles, MachineType::Float,
                                   MachineType::Double};

class InstructionDecoder {
 public:
  explicit InstructionDecoder(Bytes code)
      : code_(code.first(std::min(code.size(), longestInstruction))) {}

  std::optional<Instruction> decode() {
    readOpcode();
    if (hasModRm()) readModRm();
    immediate_ = takeSigned(immediateSize());
    if (isRefused_ || !isKnown()) return std::nullopt;
    out_.length = static_cast<std::uint8_t>(position_);
    if (map_ == OneByte) {
      findFlow();
      findArithmetic();
      findOtherOneByte();
    } else {
      if (map_ == Map0F && !isVex_) findTwoByte();
      findVectorStore();
      findVectorResult();
    }
    // No compiler for 64-bit Linux reaches memory in these ways.
    if (hasOddAddress_ && out_.address &&
        (out_.address->isRelative || out_.isIndirect || out_.target == Target::Memory))
      return std::nullopt;
    return out_;
  }

 private:
  std::uint8_t take() {
    if (position_ < code_.size()) return code_[position_++];
    isRefused_ = true;
    return 0;
  }

  std::int32_t takeSigned(int size) {
    std::uint64_t value = 0;
    for (int index = 0; index < size; ++index) value |= std::uint64_t{take()} << (8 * index);
    return size == 1 ? static_cast<std::int8_t>(value) : static_cast<std::int32_t>(value);
  }

  [[nodiscard]] bool in(int first, int last) const { return opcode_ >= first && opcode_ <= last; }
  template <typename... Opcodes>
  [[nodiscard]] bool is(Opcodes... opcodes) const {
    return ((opcode_ == opcodes) || ...);
  }
  /// The part of the opcode that some instructions keep in the ModRM byte.
  [[nodiscard]] int group() const { return out_.reg & 7; }
  [[nodiscard]] int wordSize() const { return isWide_ ? 8 : isShort_ ? 2 : 4; }
  [[nodiscard]] int sizeByLowBit() const { return (opcode_ & 1) != 0 ? wordSize() : 1; }
  [[nodiscard]] int sizeByWideBit() const { return isWide_ ? 8 : 4; }

  bool readPrefix() {
    if (is(0x66)) isShort_ = true;
    if (is(0x66) && prefix_ == NoPrefix) prefix_ = Prefix66;
    if (is(0xf2, 0xf3)) prefix_ = is(0xf2) ? PrefixF2 : PrefixF3;
    if (is(0x64)) isThreadLocal_ = true;
    if (is(0x65, 0x67)) hasOddAddress_ = true;
    return is(0x26, 0x2e, 0x36, 0x3e, 0xf0, 0xf2, 0xf3) || in(0x64, 0x67);
  }

  void readOpcode() {
    do {
      opcode_ = take();
    } while (readPrefix());
    if (in(0x40, 0x4f)) {
      hasRex_ = true;
      isWide_ = (opcode_ & 8) != 0;
      extensions_ = opcode_ & 7;
      noteBaseBit(1);
      opcode_ = take();
      isRefused_ |= in(0x40, 0x4f) || readPrefix();
    }
    if (is(0xc4, 0xc5, 0x62)) return readVex();
    if (!is(0x0f)) return;
    map_ = Map0F;
    opcode_ = take();
    if (!is(0x38, 0x3a)) return;
    map_ = is(0x38) ? Map0F38 : Map0F3A;
    opcode_ = take();
  }

  void noteBaseBit(std::uint8_t bit) {
    out_.baseBitOffset = static_cast<std::uint8_t>(position_ - 1);
    out_.baseBit = bit;
  }

  void readVex() {
    isVex_ = true;
    isEvex_ = is(0x62);
    const std::uint8_t first = take();
    std::uint8_t second = first;
    extensions_ = (~first >> 5) & (is(0xc5) ? 4 : 7);
    map_ = Map0F;
    if (!is(0xc5)) {
      noteBaseBit(0x20);
      map_ = first & (isEvex_ ? 0x0f : 0x1f);
      second = take();
      isWide_ = (second & 0x80) != 0;
    }
    prefix_ = second & 3;
    out_.third = (~second >> 3) & 15;
    vectorSize_ = (second & 4) != 0 ? 32 : 16;
    if (isEvex_) {
      const std::uint8_t last = take();
      vectorSize_ = 16 << std::min((last >> 5) & 3, 2);
      out_.maskRegister = last & 7;
      isHighVector_ = (first & 0x10) == 0;
      isRefused_ |= (second & 4) == 0;
    }
    isRefused_ |= hasRex_ || map_ == OneByte || map_ > Map0F3A;
    opcode_ = take();
  }

  [[nodiscard]] bool hasModRm() const {
    if (map_ == OneByte) {
      return (opcode_ < 0x40 && (opcode_ & 7) < 4) || in(0x80, 0x8f) || in(0xd0, 0xd3) ||
             in(0xd8, 0xdf) || is(0x63, 0x69, 0x6b, 0xc0, 0xc1, 0xc6, 0xc7, 0xf6, 0xf7, 0xfe, 0xff);
    }
    return map_ != Map0F || !(is(0x05, 0x31, 0x77, 0xa8, 0xa9) || in(0x80, 0x8f) ||
                              in(0xa0, 0xa2) || in(0xc8, 0xcf));
  }

  void readModRm() {
    out_.modRmOffset = static_cast<std::uint8_t>(position_);
    const std::uint8_t modRm = take();
    const int mode = modRm >> 6;
    out_.reg = ((modRm >> 3) & 7) | (extensions_ & 4) << 1;
    out_.rm = (modRm & 7) | (extensions_ & 1) << 3;
    if (mode == 3) return;
    Instruction::Address address{.base = out_.rm, .isThreadLocal = isThreadLocal_};
    if ((modRm & 7) == Rsp) {
      const std::uint8_t sib = take();
      address.base = (sib & 7) | (extensions_ & 1) << 3;
      address.index = ((sib >> 3) & 7) | (extensions_ & 2) << 2;
      address.scale = 1 << (sib >> 6);
      if (address.index == Rsp) address.index = NoRegister;
    }
    const bool hasNoBase = mode == 0 && (address.base & 7) == Rbp;
    if (hasNoBase) address.base = NoRegister;
    address.isRelative = hasNoBase && (modRm & 7) == Rbp;
    address.displacement = takeSigned(hasNoBase || mode == 2 ? 4 : mode);
    isDisplacementScaled_ = isEvex_ && mode == 1;
    out_.address = address;
  }

  [[nodiscard]] int immediateSize() const {
    if (map_ == Map0F && in(0x80, 0x8f)) return 4;
    if (map_ == Map0F) return in(0x70, 0x73) || in(0xc4, 0xc6) || is(0xa4, 0xac, 0xba, 0xc2);
    if (map_ != OneByte) return map_ == Map0F3A;
    const int word = std::min(wordSize(), 4);
    if ((opcode_ < 0x40 && (opcode_ & 6) == 4) || is(0x80, 0x81, 0xa8, 0xa9, 0xc6, 0xc7) ||
        (is(0xf6, 0xf7) && group() < 2))
      return (opcode_ & 1) != 0 ? word : 1;
    if (is(0x68, 0x69)) return word;
    if (is(0xe8, 0xe9)) return 4;
    if (in(0xb8, 0xbf)) return wordSize();
    if (is(0xc2)) return 2;
    return in(0x70, 0x7f) || in(0xb0, 0xb7) || in(0xe0, 0xe3) ||
           is(0x6a, 0x6b, 0x83, 0xc0, 0xc1, 0xeb);
  }

  [[nodiscard]] bool isKnown() const {
    if (map_ == OneByte) {
      return !((opcode_ < 0x40 && (opcode_ & 7) >= 6) || in(0x6c, 0x6f) || in(0xa0, 0xa3) ||
               in(0xca, 0xcf) || in(0xd4, 0xd6) || in(0xe4, 0xe7) || in(0xec, 0xef) ||
               is(0x60, 0x61, 0x82, 0x8f, 0x9a, 0xc8, 0xea, 0xf1, 0xf4, 0xfa, 0xfb) ||
               (is(0xc6, 0xc7) && group() != 0) ||
               (is(0xff) && (group() == 3 || group() == 5 || group() == 7)));
    }
    if (map_ != Map0F) return true;
    if (isVex_) return hasModRm() || is(0x77);
    return !(in(0x06, 0x0c) || in(0x20, 0x27) || in(0x32, 0x3f) || in(0x78, 0x7b) ||
             is(0x04, 0x0e, 0x0f, 0x30, 0xa6, 0xa7, 0xaa, 0xb9, 0xff));
  }

  void goes(Flow flow) {
    out_.flow = flow;
    out_.distance = immediate_;
  }

  void findFlow() {
    if (in(0x70, 0x7f) || in(0xe0, 0xe3)) goes(Flow::Branch);
    out_.shortForm = opcode_;
    out_.isIndirect = is(0xff) && (group() == 2 || group() == 4);
    if (is(0xe9, 0xeb) || (out_.isIndirect && group() == 4)) goes(Flow::Jump);
    if (is(0xe8) || (out_.isIndirect && group() == 2)) goes(Flow::Call);
    if (is(0xc2, 0xc3)) goes(Flow::Return);
    out_.isBookkeeping = in(0x50, 0x5f) || is(0x68, 0x6a, 0x90) || (is(0xff) && group() == 6);
  }

  static std::uint16_t bitOf(std::uint8_t number) {
    return static_cast<std::uint16_t>(1U << number);
  }
  [[nodiscard]] std::uint16_t rmBit() const { return out_.address ? 0 : bitOf(out_.rm); }
  [[nodiscard]] std::uint16_t regBit() const { return bitOf(out_.reg); }

  void toRegister(std::uint8_t number, int size, std::uint16_t sources) {
    // Without a REX prefix these numbers mean ah, ch, dh and bh.
    if (size == 1 && !hasRex_ && number >= Rsp) return;
    out_.target = Target::General;
    out_.targetRegister = number;
    out_.type = MachineType::Integer;
    out_.size = static_cast<std::uint8_t>(size);
    out_.sources = sources;
  }

  void toMemory(int size, MachineType type) {
    if (!out_.address) return;
    out_.target = Target::Memory;
    out_.type = type;
    out_.size = static_cast<std::uint8_t>(size);
    if (isDisplacementScaled_) out_.address->displacement *= size;
  }

  void toRm(int size, std::uint16_t sources) {
    out_.address ? toMemory(size, MachineType::Integer) : toRegister(out_.rm, size, sources);
  }

  /// The eight operations from add to cmp, in all of their forms.
  void findArithmetic() {
    constexpr int subtractWithBorrow = 3, subtract = 5, exclusiveOr = 6, compare = 7;
    if (is(0x80, 0x81, 0x83) && group() != compare) toRm(sizeByLowBit(), rmBit());
    const int operation = opcode_ >> 3;
    if (operation >= compare) return;
    if ((opcode_ & 4) != 0) return toRegister(Rax, sizeByLowBit(), bitOf(Rax));
    out_.isSubtraction = operation == subtract;
    const bool isClearing =
        rmBit() == regBit() &&
        (operation == subtractWithBorrow || operation == subtract || operation == exclusiveOr);
    const std::uint16_t sources = isClearing ? 0 : rmBit() | regBit();
    if ((opcode_ & 2) != 0) return toRegister(out_.reg, sizeByLowBit(), sources);
    toRm(sizeByLowBit(), sources);
  }

  void findOtherOneByte() {
    out_.isCopy = in(0x86, 0x8b);
    if (in(0x86, 0x89)) toRm(sizeByLowBit(), regBit());
    if (is(0x8a, 0x8b)) toRegister(out_.reg, sizeByLowBit(), rmBit());
    if (is(0x63, 0x69, 0x6b)) toRegister(out_.reg, wordSize(), rmBit());
    if (is(0x8d) && out_.address && !out_.address->isRelative)
      toRegister(out_.reg, wordSize(), bitOf(out_.address->base) | bitOf(out_.address->index));
    if (in(0xb0, 0xbf))
      toRegister((opcode_ & 7) | (extensions_ & 1) << 3, in(0xb0, 0xb7) ? 1 : wordSize(), 0);
    if (is(0xc6, 0xc7)) toRm(sizeByLowBit(), 0);
    if (is(0xc0, 0xc1) || in(0xd0, 0xd3) || (is(0xfe, 0xff) && group() < 2) ||
        (is(0xf6, 0xf7) && group() / 2 == 1))
      toRm(sizeByLowBit(), rmBit());
    if (is(0xf6, 0xf7) && group() >= 4) toRegister(Rax, sizeByLowBit(), bitOf(Rax) | rmBit());
    if (is(0xa4, 0xa5, 0xaa, 0xab)) {
      out_.target = Target::String;
      out_.size = static_cast<std::uint8_t>(sizeByLowBit());
      out_.isRepeated = prefix_ >= PrefixF3;
    }
    if (is(0xd9, 0xdb, 0xdd, 0xdf)) findX87Store();
  }

  void findX87Store() {
    if (group() == 7 && is(0xdb)) toMemory(10, MachineType::Unknown);
    if (group() == 7 && is(0xdf)) toMemory(8, MachineType::Integer);
    if (group() == 1 && is(0xdd)) toMemory(8, MachineType::Integer);
    if (group() < 1 || group() > 3) return;
    if (is(0xdb, 0xdf)) toMemory(is(0xdb) ? 4 : 2, MachineType::Integer);
    if (group() != 1 && is(0xd9)) toMemory(4, MachineType::Float);
    if (group() != 1 && is(0xdd)) toMemory(8, MachineType::Double);
  }

  void findTwoByte() {
    if (is(0x05)) goes(Flow::SystemCall);
    if (in(0x80, 0x8f)) goes(Flow::Branch);
    out_.shortForm = opcode_ - 0x10;
    out_.isBookkeeping = is(0x1e, 0x1f);
    if (is(0x1f) && out_.address && out_.address->displacement != 0) goes(Flow::Mark);
    if (in(0x40, 0x4f) || is(0xaf)) toRegister(out_.reg, wordSize(), regBit() | rmBit());
    out_.isCopy = in(0x40, 0x4f);
    if (is(0xb6, 0xb7, 0xb8) || in(0xbc, 0xbf)) toRegister(out_.reg, wordSize(), rmBit());
    if (in(0x90, 0x9f)) toRm(1, 0);
    if (is(0xb0, 0xb1, 0xc0, 0xc1)) toRm(sizeByLowBit(), regBit() | rmBit());
    if (is(0xa4, 0xa5, 0xac, 0xad, 0xc3) || (is(0xba) && group() > 4))
      toRm(wordSize(), regBit() | rmBit());
    if (is(0xc7) && group() == 1) toMemory(2 * sizeByWideBit(), MachineType::Unknown);
  }

  void storesVector(int size, MachineType type, int elementSize) {
    toMemory(size, type);
    out_.elementSize = static_cast<std::uint8_t>(elementSize);
    if (out_.maskRegister != 0) out_.mask = Instruction::Mask::MaskRegister;
  }

  void findVectorStore() {
    if (map_ == Map0F) return findStoreIn0F();
    if (map_ == Map0F38) return findStoreIn0F38();
    if (is(0x14, 0x15)) toMemory(is(0x14) ? 1 : 2, MachineType::Integer);
    if (is(0x16)) toRm(sizeByWideBit(), 0);
    if (is(0x17)) toMemory(4, MachineType::Float);
    if (is(0x19, 0x39, 0x1b, 0x3b))
      storesVector(is(0x19, 0x39) ? 16 : 32, MachineType::Unknown, sizeByWideBit());
    if (is(0x1d)) storesVector(vectorSize_ / 2, MachineType::Unknown, 2);
  }

  void findStoreIn0F() {
    const int whole = prefix_ == NoPrefix && is(0x7f, 0xe7) ? 8 : vectorSize_;
    if (is(0x11) && prefix_ == PrefixF3) return storesVector(4, MachineType::Float, 4);
    if (is(0x11) && prefix_ == PrefixF2) return storesVector(8, MachineType::Double, 8);
    if (is(0x7f) && prefix_ == PrefixF2)
      return storesVector(whole, MachineType::Unknown, isWide_ ? 2 : 1);
    if (is(0x11, 0x29, 0x2b, 0x7f, 0xe7))
      storesVector(whole, MachineType::Unknown, sizeByWideBit());
    if (is(0x13, 0x17, 0xd6)) toMemory(8, MachineType::Integer);
    if (is(0x7e) && prefix_ != PrefixF3) {
      out_.isCopy = true;
      toRm(sizeByWideBit(), 0);
    }
    // The bits of a mask register.
    if (is(0x91) && isVex_)
      toMemory((prefix_ == Prefix66 ? 1 : 2) * (isWide_ ? 4 : 1), MachineType::Integer);
  }

  void findStoreIn0F38() {
    if (is(0xf1) && !isVex_ && prefix_ != PrefixF2) toMemory(wordSize(), MachineType::Integer);
    if (is(0x2e, 0x2f, 0x8e) && isVex_ && !isEvex_) {
      storesVector(vectorSize_, MachineType::Unknown, is(0x2f) ? 8 : sizeByWideBit());
      out_.mask = Instruction::Mask::SignBits;
      out_.maskRegister = out_.third;
    }
    // These narrow each element as they store it.
    if (isEvex_ && prefix_ == PrefixF3 && in(0x10, 0x35) && (opcode_ & 15) < 6) {
      constexpr std::array ratios = {2, 4, 8, 2, 4, 2};
      constexpr std::array elementSizes = {1, 1, 1, 2, 2, 4};
      storesVector(vectorSize_ / ratios[opcode_ & 15], MachineType::Unknown,
                   elementSizes[opcode_ & 15]);
    }
  }

  void toVector(MachineType type) {
    out_.target = Target::Vector;
    out_.targetRegister = out_.reg | (isHighVector_ ? 16 : 0);
    out_.type = type;
    out_.size = 16;
  }

  /// Only arithmetic says what a vector register holds.
  void findVectorResult() {
    if (map_ == Map0F) findResultIn0F();
    if (map_ == Map0F38) findResultIn0F38();
    if (map_ == Map0F3A && is(0x0a, 0x0b))
      toVector(is(0x0a) ? MachineType::Float : MachineType::Double);
  }

  void findResultIn0F() {
    const bool isScalar = prefix_ >= PrefixF3;
    if (in(0x51, 0x53) || is(0x58, 0x59) || in(0x5c, 0x5f) || (isScalar && is(0x10, 0x2a)))
      toVector(floatTypes[prefix_]);
    if (isScalar && is(0x5a))
      toVector(prefix_ == PrefixF3 ? MachineType::Double : MachineType::Float);
    if (isScalar && is(0x2c, 0x2d)) toRegister(out_.reg, sizeByWideBit(), 0);
    if (prefix_ == Prefix66 && is(0xfa, 0xfe)) toVector(MachineType::Integers);
  }

  void findResultIn0F38() {
    if (is(0x40) && !isWide_) toVector(MachineType::Integers);
    // Fused multiply-adds.
    if (isVex_ && in(0x98, 0xbf) && (opcode_ & 8) != 0)
      toVector(floatTypes[(opcode_ & 1) * 2 + (isWide_ ? 1 : 0)]);
    if (isVex_ && is(0xf2, 0xf5, 0xf7))
      toRegister(out_.reg, sizeByWideBit(), rmBit() | bitOf(out_.third));
  }

  Bytes code_;
  std::size_t position_ = 0;
  Instruction out_;
  std::uint8_t map_ = OneByte;
  std::uint8_t opcode_ = 0;
  std::uint8_t prefix_ = NoPrefix;
  std::uint8_t extensions_ = 0;  // The bits R, X and B, as a REX prefix has them.
  int vectorSize_ = 16;
  std::int32_t immediate_ = 0;
  bool isRefused_ = false;
  bool hasRex_ = false;
  bool isVex_ = false;
  bool isEvex_ = false;
  bool isWide_ = false;
  bool isShort_ = false;
  bool isHighVector_ = false;
  bool isThreadLocal_ = false;
  bool hasOddAddress_ = false;
  bool isDisplacementScaled_ = false;
};

}  // namespace

std::optional<Instruction> decode(Bytes code) { return InstructionDecoder(code).decode(); }

}  // namespace replay::x86
