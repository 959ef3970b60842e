#include "gameplay/script.h"

#include <fmt/format.h>

#include <array>

#include "replay/error.h"

namespace replay::gameplay {
namespace {

/// In 64 bits nothing overflows, and the caller's narrowing wraps alike everywhere.
std::int64_t calculate(Op op, std::int64_t left, std::int64_t right) {
  switch (op) {
    case Op::Add:
      return left + right;
    case Op::Subtract:
      return left - right;
    case Op::Multiply:
      return left * right;
    case Op::Divide:
      return right == 0 ? 0 : left / right;
    case Op::Remainder:
      return right == 0 ? 0 : left % right;
    case Op::Less:
      return left < right;
    case Op::LessOrEqual:
      return left <= right;
    case Op::Greater:
      return left > right;
    case Op::GreaterOrEqual:
      return left >= right;
    case Op::Equal:
      return left == right;
    default:
      return left != right;
  }
}

[[noreturn]] void refuse(std::size_t position, std::string_view problem) {
  throw Error(ErrorCode::BadInput, fmt::format("instruction {} {}", position, problem));
}

struct StackUse {
  int takes = 0;
  int leaves = 0;
};

/// Also checks the operand.
StackUse stackUseOf(std::span<const Instruction> code, std::size_t position,
                    std::span<const ScriptFunction> functions) {
  const auto operandBelow = [&](std::size_t bound) {
    const auto operand = static_cast<std::uint32_t>(code[position].operand);
    if (operand >= bound) refuse(position, "has an operand out of range");
    return operand;
  };
  switch (const Op op = code[position].op) {
    case Op::Push:
      return {0, 1};
    case Op::Pop:
      return {1, 0};
    case Op::Load:
    case Op::Store:
      operandBelow(Script::variables);
      return op == Op::Load ? StackUse{0, 1} : StackUse{1, 0};
    case Op::Call:
      return {functions[operandBelow(functions.size())].arguments, 1};
    case Op::Jump:
    case Op::JumpIfZero:
      operandBelow(code.size() + 1);
      return {op == Op::Jump ? 0 : 1, 0};
    default:
      if (op > Op::NotEqual) refuse(position, "is unknown");
      return {2, 1};
  }
}

}  // namespace

Script::Script(std::vector<Instruction> code, std::span<const ScriptFunction> functions)
    : code_(std::move(code)), functions_(functions) {
  validate();
}

// If every way to an instruction arrives with the same depth of stack, run() needs no checks.
void Script::validate() const {
  constexpr int unvisited = -1;
  std::vector<int> depths(code_.size() + 1, unvisited);
  std::vector<std::size_t> pending;
  const auto arrive = [&](std::size_t position, int depth) {
    if (depths[position] == unvisited && position < code_.size()) pending.push_back(position);
    if (depths[position] != unvisited && depths[position] != depth) {
      refuse(position, "is reached with stacks of different depths");
    }
    depths[position] = depth;
  };
  arrive(0, 0);
  while (!pending.empty()) {
    const std::size_t position = pending.back();
    pending.pop_back();
    const StackUse use = stackUseOf(code_, position, functions_);
    if (depths[position] < use.takes) refuse(position, "takes more than the stack holds");
    const int depth = depths[position] - use.takes + use.leaves;
    if (depth > stackSize) refuse(position, "overflows the stack; simplify the expression");
    const auto [op, operand] = code_[position];
    if (op == Op::Jump || op == Op::JumpIfZero) arrive(operand, depth);
    if (op != Op::Jump) arrive(position + 1, depth);
  }
}

bool Script::run(ScriptHost& host, int budget) const {
  std::array<std::int32_t, stackSize> stack{};
  std::array<std::int32_t, variables> values{};
  std::size_t depth = 0;
  for (std::size_t position = 0; position < code_.size(); --budget) {
    if (budget <= 0) return false;
    const auto [op, operand] = code_[position++];
    switch (op) {
      case Op::Push:
        stack[depth++] = operand;
        break;
      case Op::Pop:
        --depth;
        break;
      case Op::Load:
        stack[depth++] = values[operand];
        break;
      case Op::Store:
        values[operand] = stack[--depth];
        break;
      case Op::Call: {
        const std::size_t count = functions_[operand].arguments;
        depth -= count;
        stack[depth] = host.call(operand, {&stack[depth], count});
        ++depth;
        break;
      }
      case Op::Jump:
        position = operand;
        break;
      case Op::JumpIfZero:
        if (stack[--depth] == 0) position = operand;
        break;
      default:
        --depth;
        stack[depth - 1] = static_cast<std::int32_t>(calculate(op, stack[depth - 1], stack[depth]));
    }
  }
  return true;
}

}  // namespace replay::gameplay
