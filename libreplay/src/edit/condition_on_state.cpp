// The stricter test that an expectation gets. A search goes over commands of mixed kinds, so there
// a comparison with nothing is simply false. Here it could make the whole true by accident.

#include <fmt/format.h>

#include "edit/condition.h"

namespace replay {
namespace {

using Operator = Expression::Operator;
using Type = FieldValue::Type;

/// Whether other languages would take some value of this kind for false, which is true here.
bool isFalseElsewhere(const FieldValue& value) {
  return value.asNumber() || (value.type == Type::Text && value.text.empty()) ||
         (value.type == Type::List && value.number.rounded == 0);
}

}  // namespace

bool Condition::isMetBy(Bytes state) {
  take(state, {});
  for (std::size_t operand = 0; operand < slots_.size(); ++operand) requireShape(operand);
  std::optional<Error> doubt;
  if (!judge(expression_.root, doubt)) return false;
  if (doubt) throw Error(*doubt);
  return true;
}

void Condition::requireShape(std::size_t index) {
  const Operand& operand = expression_.operands[index];
  Slot& slot = slots_[index];
  if (!slot.field) return;
  readField(slot);
  if (const auto error = slot.field->misfit()) throw Error(*error);
  if (const auto error = slot.field->unknownMember()) throw Error(*error);
  if (operand.kind != Operand::Kind::Count) return;
  for (FieldValue& value : slot.values) {
    if (value.type == Type::Null) continue;
    if (value.type < Type::List) {
      throw expression_.errorAt(operand.offset,
                                fmt::format("{} is {}, not a list; leave out count()",
                                            operand.path.back().spelling, nounFor(value.type)));
    }
    value.type = Type::Number;
  }
}

/// Sets `doubt` if the result rests on a test of nothing, unless it is set already.
bool Condition::judge(const Expression& expression, std::optional<Error>& doubt) const {
  if (expression.op == Operator::Not) return !judge(expression.parts.front(), doubt);
  if (expression.op == Operator::IsSet) return judgeField(expression.left, doubt);
  if (expression.op > Operator::IsSet) return judgeComparison(expression, doubt);
  // An earlier part may guard the later ones, as in `count(x) == 0 or x[0].y > 1`. Those then need
  // no values, but any that they have must still be of the right type.
  const bool deciding = expression.op == Operator::Or;
  bool isDecided = false;
  std::optional<Error> ignored;
  for (const Expression& part : expression.parts) {
    if (judge(part, isDecided ? ignored : doubt) == deciding) isDecided = true;
  }
  return isDecided == deciding;
}

bool Condition::judgeField(std::size_t index, std::optional<Error>& doubt) const {
  const Operand& operand = expression_.operands[index];
  const Slot& slot = slots_[index];
  bool isSet = false;
  for (const FieldValue& value : slot.values) {
    isSet = isSet || countsAsSet(value);
    const bool isEmptyObject = isJson_ && value.type == Type::Object && value.number.rounded == 0;
    if (value.type <= Type::Bool || (value.type == Type::Object && !isEmptyObject)) continue;
    const Error error = expression_.errorAt(
        operand.offset,
        fmt::format("{} is {}, which is neither true nor false; compare {} with a value",
                    operand.spelling, isEmptyObject ? "{}" : value.shown(),
                    value.type >= Type::List ? "its count()" : "it"));
    if (isFalseElsewhere(value)) throw Error(error);
    // This leaves `not winner` simply broken once there is a winner.
    if (!doubt) doubt = error;
  }
  if (!isSet && !doubt) doubt = slot.field->gap(FieldReader::LastStep::MayBeAbsent);
  return isSet;
}

bool Condition::judgeComparison(const Expression& comparison, std::optional<Error>& doubt) const {
  bool holds = false;
  bool hasWitness = false;
  for (const FieldValue& a : slots_[comparison.left].values) {
    for (const FieldValue& b : slots_[comparison.right].values) {
      const bool isSound = !isBlank(comparison, a) && !isBlank(comparison, b);
      if (isSound && a.type != Type::Null && b.type != Type::Null) requireTypes(comparison, a, b);
      if (!compare(comparison, a, b)) continue;
      holds = true;
      hasWitness = hasWitness || isSound;
    }
  }
  for (const std::size_t side : {comparison.left, comparison.right}) {
    if (hasWitness || doubt) break;
    if (slots_[side].field) doubt = slots_[side].field->gap(FieldReader::LastStep::IsNeeded);
    if (!doubt) doubt = blankIn(side, comparison);
  }
  return holds;
}

void Condition::requireTypes(const Expression& comparison, const FieldValue& a,
                             const FieldValue& b) const {
  const bool isContains = comparison.op == Operator::Contains;
  if (isContains ? a.type == Type::Text && b.type == Type::Text : areComparable(a, b)) return;
  const Operand& left = expression_.operands[comparison.left];
  const std::string_view remedy = isContains ? "contains is for text"
                                  : a.type >= Type::List || b.type >= Type::List
                                      ? "compare a field of it, or its count()"
                                      : "compare values of one type";
  throw expression_.errorAt(
      left.offset,
      fmt::format("{} is {}, and {} is {}; {}", left.spelling, nounFor(a.type),
                  expression_.operands[comparison.right].spelling, nounFor(b.type), remedy));
}

bool Condition::isBlank(const Expression& comparison, const FieldValue& value) const {
  if (value.type != Type::Null && !value.isNan()) return false;
  const auto asksForIt = [&](std::size_t side) {
    if (expression_.operands[side].kind != Operand::Kind::Literal) return false;
    const FieldValue& literal = slots_[side].values.front();
    return literal.type == Type::Null || (literal.isNan() && value.isNan());
  };
  return comparison.op > Operator::Unequal ||
         !(asksForIt(comparison.left) || asksForIt(comparison.right));
}

std::optional<Error> Condition::blankIn(std::size_t index, const Expression& comparison) const {
  const Operand& operand = expression_.operands[index];
  const bool mayBeNull = !operand.path.empty() && operand.path.back().isOptional;
  for (const FieldValue& value : slots_[index].values) {
    if (!isBlank(comparison, value) || (mayBeNull && value.type == Type::Null)) continue;
    return expression_.errorAt(
        operand.offset,
        fmt::format(
            "{0} is {1}, so this holds only by accident; if that may be, test {0} == {1} first",
            operand.path.empty() ? operand.spelling : operand.path.back().spelling,
            value.type == Type::Null ? "null" : "NaN"));
  }
  return std::nullopt;
}

}  // namespace replay
