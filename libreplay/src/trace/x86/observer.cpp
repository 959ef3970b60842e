#include "trace/x86/observer.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>

#include "abi/trace_marks.h"

namespace replay::x86 {
namespace {

using Owner = ProcessMap::Module::Kind;

/// The bytes below the stack pointer that a function may use.
constexpr std::uintptr_t redZone = 128;
constexpr std::uintptr_t largestStack = 64 << 20;
constexpr std::size_t mostStores = 1'000'000;
constexpr std::size_t mostStoredBytes = 32 << 20;
/// About two seconds' worth.
constexpr std::size_t linesInWindow = 40'000'000;
constexpr std::uint64_t directionFlag = 0x400;

std::uintptr_t threadPointer() {
  std::uintptr_t pointer = 0;
#ifdef REPLAY_TRACES_NATIVE_CODE
  asm("mov %%fs:0, %0" : "=r"(pointer));
#endif
  return pointer;
}

}  // namespace

Observer::Observer(StepLog& log, const ProcessMap& process, const Registers& registers,
                   std::span<const FieldPlace> fields, std::optional<TraceRequest::Window> window)
    : log_(log),
      process_(process),
      registers_(registers),
      fields_(fields),
      frames_({{~std::uintptr_t{0}, Role::Replay, Role::Replay, 0, CodePlace::noCaller}},
              log.resource),
      hasWindow_(window.has_value()),
      window_(window.value_or(TraceRequest::Window{0, ~std::size_t{0}})),
      linesLeft_(window ? linesInWindow : StepLog::mostLines) {}

bool Observer::isGame(const Stop& stop) const {
  return stop.owner == Owner::Game && frames_.back().role == Role::Game;
}

bool Observer::wantsLines() const {
  return log_.events.size() >= window_.first && !isPastWindow() && stopsToSkip_ == 0 &&
         frames_.back().role == Role::Game;
}

void Observer::catchUp() {
  if (stackTop_ == 0) stackTop_ = registers_.general[Rsp];
  for (; finishedStores_ < log_.stores.size(); ++finishedStores_) {
    const StepLog::Store& store = log_.stores[finishedStores_];
    std::memcpy(store.after.data(), memoryAt(store.address), store.after.size());
  }
  if (unfinishedLine_ != nullptr) finishLine();
}

void Observer::dropUnfinishedWrite() {
  if (finishedStores_ == log_.stores.size()) return;
  const std::size_t event = log_.stores.back().event;
  log_.stores.resize(finishedStores_);
  if (log_.stores.empty() || log_.stores.back().event != event) log_.events.resize(event);
}

void Observer::enter(const Stop& from, std::uintptr_t target) {
  const Frame& caller = frames_.back();
  // An indirect jump is a tail call only if it leaves the module, and is more than the stub for
  // that.
  if (from.instruction.flow == Instruction::Flow::Jump && from.instruction.isIndirect &&
      (!from.instruction.jumpsToImport() || from.address - caller.entry <= landingPadSize))
    return;
  const Frame callee{.returnSlot = registers_.general[Rsp],
                     .role = caller.calleesRole,
                     .calleesRole = caller.calleesRole,
                     .callSite = isGame(from) ? from.address : 0,
                     .entry = target};
  // A loop of tail calls must not deepen the stack.
  const std::size_t depth = frames_.size();
  if (depth > 2 && frames_[depth - 2].returnSlot == callee.returnSlot) frames_.pop_back();
  frames_.push_back(callee);
}

void Observer::arrive(std::uintptr_t address) {
  const auto& general = registers_.general;
  fromAddresses_ = 0;
  // An exception or longjmp() leaves several calls at once.
  for (; frames_.back().returnSlot < general[Rsp]; frames_.pop_back()) {
    const std::size_t size = frames_.back().allocatedSize;
    if (size != 0 && (!log_.narrowedAfter || touchesField(general[Rax], size)))
      log_.allocations.push_back({log_.stores.size(), general[Rax], size});
  }
  Frame& frame = frames_.back();
  if (frame.returnSlot != general[Rsp] || frame.role == Role::Allocator) return;
  const auto found = std::ranges::find(process_.allocators, address, &ProcessMap::Allocator::entry);
  if (found == process_.allocators.end()) return;
  frame.role = frame.calleesRole = Role::Allocator;
  if (const unsigned factors = found->sizeArguments; factors != 0) {
    frame.allocatedSize =
        ((factors & 1) != 0 ? general[Rdi] : 1) * ((factors & 2) != 0 ? general[Rsi] : 1);
  }
}

std::uint32_t Observer::currentCall() {
  std::size_t depth = frames_.size() - 1;
  while (!frames_[depth].call) --depth;
  std::uint32_t call = *frames_[depth].call;
  for (Frame& frame : std::span(frames_).subspan(depth + 1)) {
    if (frame.callSite != 0) {
      log_.calls.push_back({frame.callSite, call});
      call = static_cast<std::uint32_t>(log_.calls.size() - 1);
    }
    frame.call = call;
  }
  return call;
}

// What other code does for the game is placed at the game's call. Which of its instructions
// memcpy() uses, for one, depends on the addresses.
CodePlace Observer::placeOf(const Stop& stop) {
  const std::uint32_t call = currentCall();
  if (isGame(stop)) return {stop.address, call};
  return call == CodePlace::noCaller ? CodePlace() : log_.calls[call];
}

void Observer::see(const Stop& stop) {
  if (stopsToSkip_ > 0) --stopsToSkip_;
  if (stop.instruction.flow == Instruction::Flow::Mark) return seeMark(stop);
  if (isGame(stop)) isEventOpen_ = false;
  if (stop.isEveryInstruction && wantsLines()) addLine(stop);
  if (stop.instruction.target >= Instruction::Target::Memory && stop.owner != Owner::Loader &&
      frames_.back().role != Role::Allocator)
    seeStore(stop);
}

void Observer::seeMark(const Stop& stop) {
  Frame& frame = frames_.back();
  const auto mark = static_cast<TraceMark>(stop.instruction.address->displacement);
  if (mark == TraceMark::OwnCode || mark == TraceMark::CallsGame) {
    frame.role = Role::Replay;
    frame.calleesRole = mark == TraceMark::CallsGame ? Role::Game : Role::Replay;
  }
  if (mark == TraceMark::Note) {
    log_.events.push_back({placeOf(stop), registers_.general[Rax]});
    isEventOpen_ = false;
  }
}

std::uintptr_t Observer::addressOfOperand(const Stop& stop) const {
  const Instruction::Address& operand = *stop.instruction.address;
  std::uintptr_t address = operand.displacement;
  if (operand.isRelative) address += stop.address + stop.instruction.length;
  if (operand.isThreadLocal) address += threadPointer();
  if (operand.base != NoRegister) address += registers_.general[operand.base];
  if (operand.index != NoRegister) address += registers_.general[operand.index] * operand.scale;
  return address;
}

std::uint64_t Observer::maskOf(const Instruction& instruction) const {
  if (instruction.mask == Instruction::Mask::MaskRegister)
    return registers_.masks[instruction.maskRegister];
  std::uint64_t mask = 0;
  for (int index = instruction.size - 1; index >= 0; index -= instruction.elementSize)
    mask = mask << 1 | registers_.vectors[instruction.maskRegister][index] >> 7;
  return mask;
}

void Observer::seeStore(const Stop& stop) {
  const Instruction& instruction = stop.instruction;
  if (instruction.target == Instruction::Target::String) {
    const std::size_t size =
        instruction.size * (instruction.isRepeated ? registers_.general[Rcx] : 1);
    const bool isDownwards = (registers_.flags & directionFlag) != 0;
    if (size != 0)
      addWrite(stop, registers_.general[Rdi] - (isDownwards ? size - instruction.size : 0), size);
    return;
  }
  const std::uintptr_t address = addressOfOperand(stop);
  if (instruction.mask == Instruction::Mask::None) return addWrite(stop, address, instruction.size);
  std::uint64_t mask = maskOf(instruction);
  for (int offset = 0; offset < instruction.size; offset += instruction.elementSize, mask >>= 1) {
    if ((mask & 1) != 0) addWrite(stop, address + offset, instruction.elementSize);
  }
}

// The game itself may be on the stack, above the step.
bool Observer::isOnStack(std::uintptr_t address) {
  const std::uintptr_t bottom = registers_.general[Rsp] - redZone;
  if (stackTop_ - bottom < largestStack) return address >= bottom && address < stackTop_;
  log_.hasOtherStacks = true;
  return false;
}

bool Observer::touchesField(std::uintptr_t address, std::size_t size) const {
  return std::ranges::any_of(fields_, [&](const FieldPlace& field) {
    return address < field.address + field.size && field.address < address + size;
  });
}

void Observer::addWrite(const Stop& stop, std::uintptr_t address, std::size_t size) {
  if (isOnStack(address)) return;
  const bool listsAll = !log_.narrowedAfter && frames_.back().role == Role::Game;
  if (listsAll ? memoryAt(address) == reinterpret_cast<std::uint8_t*>(&errno)
               : !touchesField(address, size))
    return;
  if (!isEventOpen_) {
    const CodePlace place = placeOf(stop);
    if (place.address == 0) return;
    // Narrowing begins only between events, so that it begins at the same one in every run.
    if (!log_.narrowedAfter && log_.events.size() >= StepLog::mostWrites) {
      log_.narrowedAfter = log_.events.size();
      if (!touchesField(address, size)) return;
    }
    const bool isPlain = isGame(stop) && stop.instruction.mask == Instruction::Mask::None;
    log_.events.push_back({place, std::nullopt,
                           isPlain ? stop.instruction.type : MachineType::Unknown,
                           isPlain ? size : 0});
    isEventOpen_ = true;
  }
  // The bytes are kept in case they turn out to be a field of a new object.
  const bool hasRoom = log_.stores.size() < mostStores && size < mostStoredBytes - storedBytes_;
  if (size <= sizeof(std::uint64_t) && isGame(stop)) return addStore(address, size);
  if (hasRoom) {
    storedBytes_ += size;
    return addStore(address, size);
  }
  for (const FieldPlace& field : fields_) {
    const std::uintptr_t start = std::max(address, field.address);
    const std::uintptr_t end = std::min(address + size, field.address + field.size);
    if (start < end) addStore(start, end - start);
  }
}

void Observer::addStore(std::uintptr_t address, std::size_t size) {
  auto* bytes = static_cast<std::uint8_t*>(log_.resource->allocate(2 * size, 1));
  log_.stores.push_back({log_.events.size() - 1, address, {bytes, size}, {bytes + size, size}});
  std::memcpy(bytes, memoryAt(address), size);
}

void Observer::skipLines(std::size_t stops) {
  linesSinceSkip_ = 0;
  stopsToSkip_ = stops;
  if (stops > 0) log_.lacksLastLines = true;
}

void Observer::addLine(const Stop& stop) {
  const Instruction& instruction = stop.instruction;
  if (instruction.isBookkeeping || instruction.jumpsToImport()) return;
  if (linesLeft_-- == 0) {
    if (!hasWindow_) log_.lineCount = 0;
    log_.lacksLastLines = true;
    window_.last = 0;
    return;
  }
  // Lines from before a gap would seem to lead straight to this one.
  if (std::exchange(log_.lacksLastLines, false)) log_.lineCount = 0;
  ++linesSinceSkip_;
  const std::size_t index = log_.lineCount % StepLog::mostLines;
  if (index == log_.lines.size()) log_.lines.emplace_back();
  log_.lines[index] = {placeOf(stop), log_.events.size()};
  ++log_.lineCount;
  unfinishedLine_ = &instruction;

  int pointers = 0;
  for (unsigned rest = instruction.sources; rest != 0; rest &= rest - 1)
    pointers += process_.mayBeAddress(registers_.general[std::countr_zero(rest)], 8) ? 1 : 0;
  // The distance between two pointers is the same in every run.
  const bool isDistance =
      instruction.isSubtraction && pointers > 0 && pointers == std::popcount(instruction.sources);
  isResultFromAddress_ =
      !isDistance && (pointers > 0 || (instruction.sources & fromAddresses_) != 0);
}

void Observer::finishLine() {
  const Instruction& instruction = *std::exchange(unfinishedLine_, nullptr);
  StepLog::Line& line = log_.lines[(log_.lineCount - 1) % StepLog::mostLines];
  if (instruction.target == Instruction::Target::Vector) {
    std::memcpy(line.value.data(), &registers_.vectors[instruction.targetRegister], 16);
  } else if (instruction.target == Instruction::Target::General) {
    const std::uint64_t value = registers_.general[instruction.targetRegister];
    const unsigned bit = 1U << instruction.targetRegister;
    const bool isHidden = isResultFromAddress_ || process_.mayBeAddress(value, instruction.size);
    fromAddresses_ = isHidden ? fromAddresses_ | bit : fromAddresses_ & ~bit;
    if (isHidden || (instruction.isCopy && mayHoldPadding(value, instruction.size))) return;
    std::memcpy(line.value.data(), &value, sizeof value);
  } else {
    return;
  }
  line.type = instruction.type;
  line.size = instruction.size;
}

}  // namespace replay::x86
