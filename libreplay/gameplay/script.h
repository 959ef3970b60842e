#pragma once

// Short scripts in a game's data, run by a stack machine. docs/colony.md has the language.

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace replay::gameplay {

/// Something that a game lets its scripts call. Each returns a number.
struct ScriptFunction {
  std::string_view name;
  int arguments = 0;
};

class ScriptHost {
 public:
  virtual ~ScriptHost() = default;
  /// `function` is a position in the list that the script was made with.
  virtual std::int32_t call(std::size_t function, std::span<const std::int32_t> arguments) = 0;
};

enum class Op : std::uint8_t {
  Push,
  Pop,
  Load,
  Store,
  Call,
  Jump,
  JumpIfZero,
  // The rest take two values and leave one.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Equal,
  NotEqual,
};

struct Instruction {
  Op op = Op::Push;
  std::int32_t operand = 0;  ///< A number, a variable, a function or a position in the code.
};

/// Bytecode that cannot leave its stack, its variables or its code.
class Script {
 public:
  static constexpr int stackSize = 32;
  static constexpr int variables = 16;

  /// Does nothing.
  Script() = default;
  /// Borrows `functions`. Throws Error (BadInput) naming the instruction that is unsafe.
  Script(std::vector<Instruction> code, std::span<const ScriptFunction> functions);
  /// Throws Error (BadInput) with the column of a fault.
  static Script compile(std::string_view source, std::span<const ScriptFunction> functions);

  /// Returns false if it was stopped after `budget` instructions. What it did until then stands.
  bool run(ScriptHost& host, int budget) const;

 private:
  void validate() const;

  std::vector<Instruction> code_;
  std::span<const ScriptFunction> functions_;
};

}  // namespace replay::gameplay
