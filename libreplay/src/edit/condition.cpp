#include "edit/condition.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "core/four_letters.h"
#include "core/text.h"

namespace replay {
namespace {

using Operator = Expression::Operator;
using Type = FieldValue::Type;

constexpr std::array<std::string_view, 5> factNames = {"tick", "time", "source", "kind",
                                                       "rejected"};

bool isMinusZero(const FieldValue& value) {
  return value.number.rounded == 0 && std::signbit(value.number.rounded);
}

}  // namespace

Condition::Condition(std::string text, const Schema& schema, Subject subject)
    : expression_(ParsedExpression::parse(std::move(text))),
      schema_(schema),
      slots_(expression_.operands.size()),
      isJson_(schema.encoding() == Schema::Encoding::Json),
      kindOf_(schema) {
  for (std::size_t operand = 0; operand < slots_.size(); ++operand) bind(operand, subject);
  checkTypes(expression_.root);
}

void Condition::bind(std::size_t index, Subject subject) {
  const Operand& operand = expression_.operands[index];
  Slot& slot = slots_[index];
  if (operand.kind == Operand::Kind::Literal) {
    slot.values = {{operand.literal.type, operand.literal.number, operand.text}};
    return;
  }
  std::span<const PathStep> path = operand.path;
  std::span<const std::string_view> otherNames;
  if (subject == Subject::Command && path.front().kind == PathStep::Kind::Member) {
    const auto* fact = std::ranges::find(factNames, path.front().name);
    if (fact != factNames.end() && path.size() == 1 && operand.kind == Operand::Kind::Field) {
      slot.fact = static_cast<Fact>(fact - factNames.begin());
      slot.values = {valueOf(slot.fact)};
      return;
    }
    otherNames = factNames;
    if (path.front().name == "command") path = path.subspan(1);
  }
  const FieldReader& field = slot.field.emplace(expression_, path, schema_, otherNames);
  if (operand.kind == Operand::Kind::Count && field.type().value_or(Type::List) != Type::List)
    throw expression_.errorAt(operand.offset, "that is no list; leave out count()");
}

bool Condition::usesTime() const { return std::ranges::count(slots_, Fact::Time, &Slot::fact) > 0; }

std::optional<Type> Condition::typeOf(std::size_t operand) const {
  if (expression_.operands[operand].kind == Operand::Kind::Count) return Type::Number;
  const Slot& slot = slots_[operand];
  return slot.field ? slot.field->type() : slot.values.front().type;
}

void Condition::spellId(std::size_t field, std::size_t literal) {
  const std::optional<FieldReader>& reader = slots_[field].field;
  const std::optional<std::uint32_t> id = idOfLetters(expression_.operands[literal].text);
  if (id && reader && reader->isFourLetterId())
    slots_[literal].values = {{Type::Number, ExactNumber::of(std::uint64_t{*id})}};
}

void Condition::checkTypes(const Expression& expression) {
  for (const Expression& part : expression.parts) checkTypes(part);
  if (expression.op <= Operator::IsSet) return;
  spellId(expression.left, expression.right);
  spellId(expression.right, expression.left);
  for (const auto& [one, other] :
       {std::pair(expression.left, expression.right), {expression.right, expression.left}}) {
    const std::optional<Type> type = typeOf(one);
    if (!type) continue;
    const Operand& operand = expression_.operands[one];
    const auto refuse = [&](std::string_view remedy) {
      throw expression_.errorAt(
          operand.offset, fmt::format("{} is {}; {}", operand.spelling, nounFor(*type), remedy));
    };
    if (type == Type::List) refuse("compare its count(), or add [] for any element");
    if (type == Type::Object) refuse("compare one of its fields");
    if (expression.op == Operator::Contains && type != Type::Text) refuse("contains is for text");
    if (typeOf(other).value_or(*type) != type && typeOf(other) < Type::List)
      refuse(fmt::format("compare it with {}", nounFor(*type)));
    if (expression.op <= Operator::Unequal) checkName(one, other);
  }
}

void Condition::checkName(std::size_t field, std::size_t literal) const {
  const Slot& slot = slots_[field];
  std::vector<std::string_view> names;
  if (slot.fact == Fact::Kind && !isJson_) names = kindsOf(schema_);
  if (const EnumType* type = slot.field ? slot.field->enumType() : nullptr)
    names.assign(type->names.begin(), type->names.end());
  const Operand& name = expression_.operands[literal];
  if (names.empty() || name.kind != Operand::Kind::Literal ||
      std::ranges::count(names, name.text) > 0)
    return;
  throw expression_.errorAt(name.offset,
                            fmt::format("{} is never {}; {}", expression_.operands[field].spelling,
                                        name.spelling, suggestName(name.text, names)));
}

void Condition::take(Bytes value, const CommandFacts& facts) {
  value_ = value;
  facts_ = facts;
  json_.reset();
}

bool Condition::holdsFor(Bytes value, const CommandFacts& facts) {
  take(value, facts);
  return holds(expression_.root);
}

bool Condition::holds(const Expression& expression) {
  const auto partHolds = [this](const Expression& part) { return holds(part); };
  if (expression.op == Operator::Or) return std::ranges::any_of(expression.parts, partHolds);
  if (expression.op == Operator::And) return std::ranges::all_of(expression.parts, partHolds);
  if (expression.op == Operator::Not) return !holds(expression.parts.front());
  const std::vector<FieldValue>& left = valuesOf(expression.left);
  if (expression.op == Operator::IsSet) {
    return std::ranges::any_of(left, [&](const FieldValue& value) { return countsAsSet(value); });
  }
  for (const FieldValue& b : valuesOf(expression.right)) {
    for (const FieldValue& a : left) {
      if (isJson_) noteTypes(expression.left, a, b);
      if (compare(expression, a, b)) return true;
    }
  }
  return false;
}

bool Condition::countsAsSet(const FieldValue& value) const {
  // A typed null is a union's member that holds nothing, such as the command `undo`.
  return value.type == Type::Bool ? value.number.rounded != 0
                                  : value.type != Type::Null || !isJson_;
}

bool Condition::compare(const Expression& comparison, const FieldValue& a,
                        const FieldValue& b) const {
  if (comparison.op == Operator::Contains) {
    return a.type == Type::Text && b.type == Type::Text &&
           a.text.find(b.text) != std::string_view::npos;
  }
  const std::partial_ordering order = orderOf(a, b);
  // Whoever writes 0 means either zero, but whoever writes -0.0 means its sign too.
  const auto asksForSign = [&](std::size_t side) {
    return isMinusZero(expression_.operands[side].literal);
  };
  const bool isEqual =
      std::is_eq(order) && (isMinusZero(a) == isMinusZero(b) ||
                            !(asksForSign(comparison.left) || asksForSign(comparison.right)));
  switch (comparison.op) {
    case Operator::Equal:
      return isEqual;
    case Operator::Less:
      return std::is_lt(order);
    case Operator::AtMost:
      return std::is_lteq(order);
    case Operator::Greater:
      return std::is_gt(order);
    case Operator::AtLeast:
      return std::is_gteq(order);
    default:
      return !isEqual;
  }
}

void Condition::noteTypes(std::size_t operand, const FieldValue& own, const FieldValue& other) {
  Slot& slot = slots_[operand];
  if (slot.metOwnType) return;
  slot.metOwnType = own.type == Type::Null || other.type == Type::Null || areComparable(own, other);
  slot.otherType = {own.type, other.type};
}

FieldValue Condition::valueOf(Fact fact) {
  switch (fact) {
    case Fact::Tick:
      return {Type::Number, ExactNumber::of(facts_.tick.value)};
    case Fact::Time:
      return {Type::Number, {facts_.seconds}};
    case Fact::Source:
      return {Type::Text, {}, facts_.source};
    case Fact::Kind:
      return {Type::Text, {}, value_.empty() ? schema_.name() : kindOf_(value_)};
    default:
      return {Type::Bool, {facts_.isRejected ? 1.0 : 0.0}};
  }
}

const ValueNode& Condition::json() {
  if (!json_) json_ = walker_.open({schema_, value_});
  return *json_;
}

void Condition::readField(Slot& slot) {
  slot.values.clear();
  isJson_ ? slot.field->read(json(), slot.values) : slot.field->read(value_, slot.values);
}

const std::vector<FieldValue>& Condition::valuesOf(std::size_t operand) {
  Slot& slot = slots_[operand];
  if (slot.fact != Fact::None) slot.values.front() = valueOf(slot.fact);
  if (!slot.field) return slot.values;
  slot.values.clear();
  if (isJson_ && slot.field->isAbsentFrom(asText(value_))) return slot.values;
  readField(slot);
  if (expression_.operands[operand].kind == Operand::Kind::Count) {
    std::erase_if(slot.values, [](const FieldValue& value) { return value.type < Type::List; });
    for (FieldValue& value : slot.values) value.type = Type::Number;
  }
  return slot.values;
}

std::string Condition::actualValues() {
  constexpr std::size_t mostShown = 8;
  std::vector<std::string> parts;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (!slots_[index].field) continue;
    const std::vector<FieldValue>& values = valuesOf(index);
    std::vector<std::string> texts;
    for (const FieldValue& value : std::span(values).first(std::min(values.size(), mostShown)))
      texts.push_back(value.shown());
    if (values.size() > mostShown) texts.emplace_back("...");
    if (values.empty()) texts.emplace_back("absent");
    std::string part =
        fmt::format("{} is {}", expression_.operands[index].spelling, fmt::join(texts, ", "));
    if (std::ranges::count(parts, part) == 0) parts.push_back(std::move(part));
  }
  return parts.empty() ? "that is false" : fmt::format("{}", fmt::join(parts, ", and "));
}

void Condition::requireKnownFields() const {
  for (std::size_t index = 0; isJson_ && index < slots_.size(); ++index) {
    const Slot& slot = slots_[index];
    if (slot.otherType && !slot.metOwnType) {
      const Operand& operand = expression_.operands[index];
      throw expression_.errorAt(
          operand.offset,
          fmt::format("{} is {}, which cannot be compared with {}; check the quotes",
                      operand.spelling, nounFor(slot.otherType->first),
                      nounFor(slot.otherType->second)));
    }
    if (!slot.field) continue;
    if (const std::optional<Error> error = slot.field->unknownMember()) throw Error(*error);
  }
}

}  // namespace replay
