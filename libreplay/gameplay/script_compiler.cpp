#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/text.h"
#include "gameplay/script.h"
#include "replay/error.h"

namespace replay::gameplay {
namespace {

struct Operator {
  std::string_view symbol;
  int precedence = 0;
  Op op = Op::Add;
};

constexpr std::array<Operator, 11> operators = {{
    {"==", 1, Op::Equal},
    {"!=", 1, Op::NotEqual},
    {"<", 1, Op::Less},
    {"<=", 1, Op::LessOrEqual},
    {">", 1, Op::Greater},
    {">=", 1, Op::GreaterOrEqual},
    {"+", 2, Op::Add},
    {"-", 2, Op::Subtract},
    {"*", 3, Op::Multiply},
    {"/", 3, Op::Divide},
    {"%", 3, Op::Remainder},
}};
constexpr int tightest = 4;
constexpr int deepestNesting = 40;

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

/// Recursive descent that emits code as it reads.
class Compiler {
 public:
  Compiler(std::string_view source, std::span<const ScriptFunction> functions)
      : source_(source), functions_(functions) {
    advance();
  }

  std::vector<Instruction> compile() {
    while (!token_.empty()) statement(0);
    return std::move(code_);
  }

 private:
  void advance() {
    start_ = std::min(source_.find_first_not_of(" \t\r\n", start_ + token_.size()), source_.size());
    const std::string_view rest = source_.substr(start_);
    std::size_t length = 0;
    while (length < rest.size() && (isLetter(rest[length]) || isDigit(rest[length]))) ++length;
    if (length == 0 && !rest.empty()) {
      const bool comparison = rest.substr(1).starts_with('=') && rest.find_first_of("=!<>") == 0;
      length = comparison ? 2 : std::max<std::size_t>(firstCharacter(rest).length, 1);
    }
    token_ = rest.substr(0, length);
  }

  [[noreturn]] static void failAt(std::size_t offset, std::string_view problem) {
    throw Error(ErrorCode::BadInput, fmt::format("column {}: {}", offset + 1, problem));
  }
  [[noreturn]] void failExpecting(std::string_view what) const {
    const std::string found = token_.empty() ? "the end" : '"' + printable(token_) + '"';
    failAt(start_, fmt::format("expected {}, found {}", what, found));
  }
  void limitNesting(int depth) const {
    if (depth > deepestNesting) failAt(start_, "this is nested too deeply");
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }
  void expect(std::string_view token) {
    if (!accept(token)) failExpecting(fmt::format("\"{}\"", token));
  }
  [[nodiscard]] bool atName() const { return !token_.empty() && isLetter(token_.front()); }

  std::size_t emit(Op op, std::size_t operand = 0) {
    code_.push_back({op, static_cast<std::int32_t>(operand)});
    return code_.size() - 1;
  }
  void landHere(std::size_t jump) { code_[jump].operand = static_cast<std::int32_t>(code_.size()); }

  void statement(int depth) {
    limitNesting(depth);
    if (accept("if")) return conditional(depth);
    if (accept("while")) return loop(depth);
    if (accept("let")) {
      declaration(depth);
    } else if (const std::size_t variable = findVariable(); variable < variables_.size()) {
      advance();
      expect("=");
      expression(0, depth);
      emit(Op::Store, variable);
    } else {
      if (!atName()) failExpecting("a statement");
      call(depth);
      emit(Op::Pop);
    }
    if (!token_.empty() && token_ != "}") expect(";");
  }

  void block(int depth) {
    expect("{");
    while (!token_.empty() && token_ != "}") statement(depth + 1);
    expect("}");
  }

  void conditional(int depth) {
    expression(0, depth);
    const std::size_t skipThen = emit(Op::JumpIfZero);
    block(depth);
    if (!accept("else")) return landHere(skipThen);
    const std::size_t skipElse = emit(Op::Jump);
    landHere(skipThen);
    token_ == "if" ? statement(depth + 1) : block(depth);
    landHere(skipElse);
  }

  void loop(int depth) {
    const std::size_t top = code_.size();
    expression(0, depth);
    const std::size_t leave = emit(Op::JumpIfZero);
    block(depth);
    emit(Op::Jump, top);
    landHere(leave);
  }

  void declaration(int depth) {
    const std::string_view name = token_;
    if (!atName() || findVariable() < variables_.size()) failExpecting("a new name");
    if (variables_.size() == Script::variables) {
      failAt(start_, fmt::format("at most {} variables fit", Script::variables));
    }
    advance();
    expect("=");
    expression(0, depth);
    emit(Op::Store, variables_.size());
    variables_.push_back(name);
  }

  [[nodiscard]] std::size_t findVariable() const {
    return std::ranges::find(variables_, token_) - variables_.begin();
  }

  void expression(int precedence, int depth) {
    limitNesting(depth);
    operand(depth);
    while (true) {
      const auto* next = std::ranges::find(operators, token_, &Operator::symbol);
      if (next == operators.end() || next->precedence <= precedence) return;
      advance();
      expression(next->precedence, depth + 1);
      emit(next->op);
    }
  }

  void operand(int depth) {
    if (accept("(")) {
      expression(0, depth + 1);
      expect(")");
    } else if (accept("-")) {
      emit(Op::Push, 0);
      expression(tightest, depth + 1);
      emit(Op::Subtract);
    } else if (const std::size_t variable = findVariable(); variable < variables_.size()) {
      advance();
      emit(Op::Load, variable);
    } else if (atName()) {
      call(depth);
    } else {
      number();
    }
  }

  void number() {
    std::int32_t value = 0;
    const char* end = token_.data() + token_.size();
    const auto [rest, error] = std::from_chars(token_.data(), end, value);
    if (error != std::errc{} || rest != end) failExpecting("a name or a number up to 2147483647");
    advance();
    emit(Op::Push, value);
  }

  /// A function with no arguments needs no brackets.
  void call(int depth) {
    const std::size_t place = start_;
    const auto function = std::ranges::find(functions_, token_, &ScriptFunction::name);
    if (function == functions_.end()) failUnknownName();
    advance();
    int count = 0;
    if (accept("(")) {
      for (; !accept(")"); ++count) {
        if (count > 0 && !accept(",")) failExpecting("\",\" or \")\"");
        expression(0, depth + 1);
      }
    }
    if (count != function->arguments) {
      failAt(place, fmt::format("{} takes {}, not {}", function->name,
                                counted(function->arguments, "argument"), count));
    }
    emit(Op::Call, function - functions_.begin());
  }

  [[noreturn]] void failUnknownName() const {
    std::vector<std::string_view> known = variables_;
    for (const ScriptFunction& function : functions_) known.push_back(function.name);
    failAt(start_, fmt::format("\"{}\" is unknown; {}", token_, suggestName(token_, known)));
  }

  std::string_view source_;
  std::span<const ScriptFunction> functions_;
  std::size_t start_ = 0;
  std::string_view token_;
  std::vector<std::string_view> variables_;
  std::vector<Instruction> code_;
};

}  // namespace

Script Script::compile(std::string_view source, std::span<const ScriptFunction> functions) {
  return {Compiler(source, functions).compile(), functions};
}

}  // namespace replay::gameplay
