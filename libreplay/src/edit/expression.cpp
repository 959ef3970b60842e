#include "edit/expression.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/json.h"
#include "core/parse_number.h"
#include "core/text.h"
#include "edit/game_clock.h"

namespace replay {
namespace {

using Operator = Expression::Operator;
using Type = FieldValue::Type;

/// A symbol comes before any that it starts with.
constexpr std::array<std::pair<std::string_view, Operator>, 6> comparisons = {
    {{"==", Operator::Equal},
     {"!=", Operator::Unequal},
     {"<=", Operator::AtMost},
     {">=", Operator::AtLeast},
     {"<", Operator::Less},
     {">", Operator::Greater}}};

/// What people bring from other languages and from word processors.
constexpr std::array<std::pair<std::string_view, std::string_view>, 9> slips = {
    {{"&", "write and"},
     {"|", "write or"},
     {"!", "write not"},
     {"=", "write == to compare"},
     {"“", "use straight quotes"},
     {"”", "use straight quotes"},
     {"‘", "use straight quotes"},
     {"’", "use straight quotes"},
     {"\xc2\xa0", "replace the no-break space by a plain one"}}};

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

class Parser {
 public:
  explicit Parser(ParsedExpression& result) : result_(result), text_(result.text) {}

  Expression parseAll() {
    Expression whole = parseJoined(Operator::Or, 0);
    if (at_ < text_.size()) failExpecting("a comparison such as ==, or and, or or");
    return whole;
  }

 private:
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  void skipSpace() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }
  bool take(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    at_ += symbol.size();
    return true;
  }

  [[nodiscard]] std::optional<std::string_view> slipAt(std::size_t offset) const {
    for (const auto& [symbol, remedy] : slips) {
      if (text_.substr(offset).starts_with(symbol)) return remedy;
    }
    return std::nullopt;
  }

  /// The name that starts here. There is no arithmetic, so a name may hold a hyphen.
  [[nodiscard]] std::string_view word(std::string_view alsoAllowed = "") const {
    const auto belongs = [&](char letter) {
      const char lower = static_cast<char>(letter | 0x20);
      return (lower >= 'a' && lower <= 'z') || isDigit(letter) || letter == '_' || letter == '-' ||
             (letter & 0x80) != 0 || alsoAllowed.find(letter) != std::string_view::npos;
    };
    std::size_t end = at_;
    while (end < text_.size() && belongs(text_[end]) && !slipAt(end)) ++end;
    return text_.substr(at_, end - at_);
  }

  bool takeKeyword(std::string_view keyword) {
    skipSpace();
    if (toLower(word()) != keyword) return false;
    at_ += keyword.size();
    return true;
  }

  [[noreturn]] void failExpecting(std::string_view what) const {
    if (const auto remedy = slipAt(at_)) throw result_.errorAt(at_, *remedy);
    throw result_.errorAt(
        at_, fmt::format("expected {}{}", what, at_ == text_.size() ? ", but it ends" : ""));
  }

  Expression parseJoined(Operator op, int depth) {
    Expression joined{op};
    do {
      joined.parts.push_back(op == Operator::Or ? parseJoined(Operator::And, depth)
                                                : parseUnary(depth));
    } while (takeKeyword(op == Operator::Or ? "or" : "and"));
    if (joined.parts.size() == 1) return std::move(joined.parts.front());
    return joined;
  }

  Expression parseUnary(int depth) {
    if (depth > Expression::deepestNesting) {
      throw result_.errorAt(at_, fmt::format("it is nested more than {} deep; simplify it",
                                             Expression::deepestNesting));
    }
    if (takeKeyword("not")) {
      Expression negation{Operator::Not};
      negation.parts.push_back(parseUnary(depth + 1));
      return negation;
    }
    if (!take("(")) return parseComparison();
    Expression inner = parseJoined(Operator::Or, depth + 1);
    if (!take(")")) failExpecting(")");
    return inner;
  }

  Expression parseComparison() {
    Expression comparison{.left = parseOperand()};
    if (takeKeyword("contains")) comparison.op = Operator::Contains;
    for (const auto& [symbol, op] : comparisons) {
      if (comparison.op == Operator::IsSet && take(symbol)) comparison.op = op;
    }
    if (comparison.op != Operator::IsSet) {
      comparison.right = parseOperand();
    } else if (result_.operands.back().kind != Operand::Kind::Field) {
      failExpecting("a comparison such as ==");
    }
    return comparison;
  }

  std::size_t parseOperand() {
    skipSpace();
    Operand operand{.offset = at_};
    const std::string_view name = word();
    if (startsQuote()) {
      operand.literal.type = Type::Text;
      operand.text = parseQuoted();
    } else if (name == "Infinity" || name == "NaN" ||
               (!name.empty() && (isDigit(name.front()) || name.front() == '-'))) {
      parseNumber(operand);
    } else if (name == "true" || name == "false" || name == "null") {
      at_ += name.size();
      if (name != "null") operand.literal = {Type::Bool, {name == "true" ? 1.0 : 0.0}};
    } else if (take("count(")) {
      operand.kind = Operand::Kind::Count;
      skipSpace();
      operand.path = parsePath();
      skipSpace();
      if (!take(")")) failExpecting(")");
    } else {
      operand.kind = Operand::Kind::Field;
      operand.path = parsePath();
    }
    operand.spelling = text_.substr(operand.offset, at_ - operand.offset);
    result_.operands.push_back(std::move(operand));
    return result_.operands.size() - 1;
  }

  void parseNumber(Operand& operand) {
    const std::string_view digits = word(".:+");
    std::optional<FieldValue> number = FieldValue::ofNumber(digits);
    if (const auto hex = parseDecimalOrHex(digits)) number = {Type::Number, ExactNumber::of(*hex)};
    if (const auto time = parseGameTime(digits))
      number = {Type::Number, {std::chrono::duration<double>(*time).count()}};
    if (!number) failExpecting("a number such as 30 or -0.5, or a game time such as 1:30");
    at_ += digits.size();
    operand.literal = {Type::Number, number->number};
    operand.text = number->text;
  }

  [[nodiscard]] bool startsQuote() const {
    return rest().starts_with('"') || rest().starts_with('\'');
  }

  /// Double quotes are JSON's, with its escapes. Single quotes have none.
  std::string parseQuoted() {
    const std::size_t start = at_;
    const char quote = text_[at_++];
    while (at_ < text_.size() && text_[at_] != quote)
      at_ += quote == '"' && text_[at_] == '\\' ? 2 : 1;
    if (at_ >= text_.size()) throw result_.errorAt(start, "this quote is never closed");
    const std::string_view quoted = text_.substr(start, ++at_ - start);
    if (quote == '\'') return std::string(quoted.substr(1, quoted.size() - 2));
    JsonDocument document;
    const Json* json = document.tryParse(quoted);
    if (json == nullptr) {
      throw result_.errorAt(start, "this is no JSON string; in single quotes, any text will do");
    }
    return std::string(json->asString());
  }

  std::vector<PathStep> parsePath() {
    std::vector<PathStep> path;
    const std::size_t start = at_;
    const std::string first = toLower(word());
    if (first == "and" || first == "or" || first == "not" ||
        (first.empty() && !rest().starts_with('['))) {
      failExpecting("a field, a number or a text in quotes");
    }
    while (true) {
      if (path.size() > Expression::deepestNesting) {
        throw result_.errorAt(
            at_, fmt::format("a path has at most {} parts", Expression::deepestNesting));
      }
      if (take("[")) {
        path.push_back(parseSelector());
      } else if (path.empty() || take(".")) {
        if (word().empty()) failExpecting("a field's name");
        path.push_back({.name = std::string(word()), .offset = at_});
        at_ += path.back().name.size();
      } else {
        return path;
      }
      path.back().spelling = text_.substr(start, at_ - start);
      path.back().isOptional = take("?");
    }
  }

  PathStep parseSelector() {
    PathStep step{.kind = PathStep::Kind::Each, .offset = at_};
    if (startsQuote()) {
      step.kind = PathStep::Kind::Member;
      step.name = parseQuoted();
    } else if (take("id=")) {
      step.kind = PathStep::Kind::Id;
      const bool isQuoted = startsQuote();
      step.name = isQuoted ? parseQuoted() : std::string(rest().substr(0, rest().find(']')));
      if (!isQuoted) at_ += step.name.size();
    } else if (const auto index = parseDecimalOrHex(word())) {
      step.kind = PathStep::Kind::Index;
      step.index = *index;
      at_ += word().size();
    }
    if (!take("]")) failExpecting("[3], [id=17], [\"name\"], or [] for any element");
    return step;
  }

  ParsedExpression& result_;
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace

ParsedExpression ParsedExpression::parse(std::string text) {
  ParsedExpression result{std::move(text)};
  result.root = Parser(result).parseAll();
  return result;
}

Error ParsedExpression::errorAt(std::size_t offset, std::string_view problem) const {
  constexpr std::size_t mostQuoted = 120;
  const auto startsCharacter = [](char byte) { return (byte & 0xc0) != 0x80; };
  const auto position = std::ranges::count_if(text.substr(0, offset), startsCharacter) + 1;
  return {ErrorCode::BadInput,
          fmt::format("`{}{}`: character {}: {}", text.substr(0, mostQuoted),
                      text.size() > mostQuoted ? "..." : "", position, problem)};
}

}  // namespace replay
