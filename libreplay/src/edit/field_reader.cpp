#include "edit/field_reader.h"

#include <fmt/format.h>

#include <charconv>

#include "core/four_letters.h"
#include "core/text.h"
#include "core/typed_values.h"

namespace replay {
namespace {

using Type = FieldValue::Type;
using Step = PathStep::Kind;

FieldValue numberOf(auto number) { return {Type::Number, ExactNumber::of(number)}; }
/// A float counts as the number that is printed for it, so a field that shows as 0.1 equals 0.1.
FieldValue numberOf(float number) {
  char digits[32];
  double printed = number;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), number).ptr, printed);
  return numberOf(printed);
}
FieldValue listOf(std::size_t length) { return {Type::List, ExactNumber::of(length)}; }

}  // namespace

FieldReader::FieldReader(const ParsedExpression& expression, std::span<const PathStep> path,
                         Schema schema, std::span<const std::string_view> otherNames)
    : expression_(expression),
      path_(path),
      schema_(std::move(schema)),
      otherNames_(otherNames),
      types_(TypeTable::of(schema_)),
      bound_(path.size()) {
  for (std::size_t step = 0; step < path.size(); ++step) {
    if (path[step].kind == Step::Id) bound_[step].id = FieldValue::ofNumber(path[step].name);
  }
  if (!path.empty() && path[0].kind == Step::Member && path[0].name != "value")
    endOfKey_ = path[0].name + '"';
  if (types_ != nullptr) bindTyped();
  if (schema_.encoding() == Schema::Encoding::Raw) bindRaw();
}

Error FieldReader::noSuchField(const PathStep& step, std::vector<std::string_view> names) const {
  if (&step == path_.data()) names.insert(names.end(), otherNames_.begin(), otherNames_.end());
  return expression_.errorAt(step.offset, fmt::format("there is no field \"{}\"; {}", step.name,
                                                      suggestName(step.name, names)));
}

void FieldReader::bindTyped() {
  type_ = {TypeKind::Struct};
  for (std::size_t index = 0; index < path_.size(); ++index) {
    const PathStep& step = path_[index];
    const auto refuse = [&](std::string_view problem) {
      throw expression_.errorAt(step.offset, problem);
    };
    if (step.kind != Step::Member) {
      if (!isListOrData(type_)) refuse("what comes before is no list; leave out the brackets");
      type_ = elementOf(type_);
      if (step.kind != Step::Id) continue;
      const FieldType* id =
          type_.is(TypeKind::Struct) ? types_->structs()[type_.index].find("id") : nullptr;
      if (id == nullptr || id->type.is(TypeKind::Group) ||
          (id->type.isPointer() && !id->type.is(TypeKind::Text))) {
        refuse("these elements have no id; give a position, such as [0]");
      }
      bound_[index].field = id;
      continue;
    }
    if (isListOrData(type_)) refuse("what comes before is a list; add [0], or [] for any element");
    if (!type_.is(TypeKind::Struct) && !type_.is(TypeKind::Group))
      refuse("what comes before has no fields; leave this out");
    const StructType& holder = types_->structs()[type_.index];
    const FieldType* field = holder.find(step.name);
    if (field == nullptr) throw noSuchField(step, fieldNamesOf(holder));
    bound_[index] = {&holder, field};
    type_ = field->type;
  }
}

void FieldReader::bindRaw() {
  const bool isSize = path_.size() == 1 && path_[0].name == "size";
  const bool isByte = path_.size() == 2 && path_[0].name == "bytes" &&
                      (path_[1].kind == Step::Index || path_[1].kind == Step::Each);
  type_ = {TypeKind::UInt64};
  if (isSize || isByte) return;
  throw expression_.errorAt(path_.empty() ? 0 : path_[0].offset,
                            "these are bytes with no schema; write bytes[0x01a2] or size");
}

std::optional<Type> FieldReader::type() const {
  if (schema_.encoding() == Schema::Encoding::Json) return std::nullopt;
  if (isListOrData(type_)) return Type::List;
  if (type_.kind == TypeKind::Void) return Type::Null;
  if (type_.kind == TypeKind::Bool) return Type::Bool;
  if (type_.kind <= TypeKind::Float64) return Type::Number;
  return type_.kind <= TypeKind::Text ? Type::Text : Type::Object;
}

bool FieldReader::isFourLetterId() const {
  return !bound_.empty() && bound_.back().holder != nullptr &&
         replay::isFourLetterId(*types_, *bound_.back().field);
}

const EnumType* FieldReader::enumType() const {
  return type_.is(TypeKind::Enum) ? &types_->enums()[type_.index] : nullptr;
}

bool FieldReader::hasId(const FieldValue& id, std::size_t step) const {
  if (id.type == Type::Text) return id.text == path_[step].name;
  return bound_[step].id && std::is_eq(orderOf(id, *bound_[step].id));
}

void FieldReader::read(Bytes typedOrRaw, std::vector<FieldValue>& into) {
  values_ = &into;
  stops_ = {};
  if (types_ != nullptr) {
    wire::Reader reader(typedOrRaw);
    readStruct(reader, reader.readStruct(reader.root()), 0);
  } else if (path_.size() == 1) {
    into.push_back(numberOf(typedOrRaw.size()));
  } else if (path_[1].kind == Step::Each) {
    for (const std::uint8_t byte : typedOrRaw) into.push_back(numberOf(std::uint64_t{byte}));
  } else if (path_[1].index < typedOrRaw.size()) {
    into.push_back(numberOf(std::uint64_t{typedOrRaw[path_[1].index]}));
  }
  if (types_ == nullptr && into.empty()) noteNoElement(1);
}

void FieldReader::readStruct(wire::Reader& reader, wire::Struct value, std::size_t step) {
  if (step == path_.size()) return values_->push_back({Type::Object});
  const FieldType& field = *bound_[step].field;
  if (field.inUnion() &&
      value.value(bound_[step].holder->discriminantOffset, 16) != field.discriminant) {
    return noteStop(stops_.vacant, step, "absent");
  }
  if (field.type.is(TypeKind::Group)) return readStruct(reader, value, step + 1);
  if (!field.type.isPointer()) {
    const std::uint64_t bits = value.value(field.offset, field.type.bits()) ^ field.defaultBits;
    return values_->push_back(scalarOf(bits, field.type));
  }
  const wire::Pointer pointer = value.pointer(field.offset);
  // A struct can only be tested for being there, and a null one is not.
  if (wire::isNull(pointer) && field.defaultMessage.empty() && !field.inUnion() &&
      step + 1 == path_.size() && type() == Type::Object) {
    return;
  }
  if (!wire::isNull(pointer) || field.defaultMessage.empty())
    return readPointer(reader, pointer, field.type, step + 1);
  wire::Reader ofDefault(field.defaultMessage);
  readPointer(ofDefault, ofDefault.root(), field.type, step + 1);
}

void FieldReader::readPointer(wire::Reader& reader, wire::Pointer pointer, ValueType type,
                              std::size_t step) {
  if (isListOrData(type)) {
    readList(reader, pointer, elementOf(type), step);
  } else if (type.kind == TypeKind::Struct) {
    readStruct(reader, reader.readStruct(pointer), step);
  } else if (type.kind == TypeKind::Text) {
    values_->push_back({Type::Text, {}, reader.readText(pointer)});
  } else {
    values_->push_back({Type::Object});
  }
}

void FieldReader::readList(wire::Reader& reader, wire::Pointer pointer, ValueType element,
                           std::size_t step) {
  const wire::ElementSize size = wire::elementSizeOf(element);
  const wire::List list = wire::readListOf(reader, pointer, size);
  if (step == path_.size()) return values_->push_back(listOf(list.count));
  const auto idOf = [&](wire::Struct holder, const FieldType& id) -> FieldValue {
    if (id.type.isPointer()) return {Type::Text, {}, reader.readText(holder.pointer(id.offset))};
    return scalarOf(holder.value(id.offset, id.type.bits()) ^ id.defaultBits, id.type);
  };
  const PathStep& selector = path_[step];
  for (std::size_t index = selector.index; index < list.count; ++index) {
    if (size == wire::ElementSize::Struct) {
      std::uint64_t word = 0;
      const wire::Struct each = wire::elementAsStruct(list, index, word);
      if (selector.kind == Step::Id && !hasId(idOf(each, *bound_[step].field), step)) continue;
      readStruct(reader, each, step + 1);
    } else if (size == wire::ElementSize::Pointer) {
      readPointer(reader, list.pointerAt(index), element, step + 1);
    } else {
      values_->push_back(
          scalarOf(wire::loadBits(list.first.start, index, element.bits()), element));
    }
    if (selector.kind != Step::Each) return;
  }
  if (selector.kind != Step::Each || list.count == 0) noteNoElement(step);
}

FieldValue FieldReader::scalarOf(std::uint64_t bits, ValueType type) const {
  if (type.kind == TypeKind::Void) return {};
  if (type.kind == TypeKind::Bool) return {Type::Bool, {static_cast<double>(bits)}};
  if (type.kind == TypeKind::Enum && bits < types_->enums()[type.index].names.size())
    return {Type::Text, {}, types_->enums()[type.index].names[bits]};
  return visitNumber(bits, type, [](auto number) { return numberOf(number); });
}

bool FieldReader::isAbsentFrom(std::string_view json) const {
  // Until the field has been seen, the names in its place are wanted for a message. An escape could
  // spell the name in another way.
  return wasFound_ && !endOfKey_.empty() && !packed::isPacked(asBytes(json)) &&
         json.find(endOfKey_) == std::string_view::npos &&
         json.find('\\') == std::string_view::npos;
}

FieldValue FieldReader::valueOf(ValueNode node) {
  const ValueNode::Shape shape = node.shape();
  if (node.json() != nullptr) return FieldValue::of(*node.json());
  if (shape == ValueNode::Shape::List) return listOf(node.size());
  // An object with a "$" may stand for a number.
  if (shape == ValueNode::Shape::Object && (node.size() != 3 || !node.member("$")))
    return {Type::Object, ExactNumber::of(node.size())};
  const std::optional<FieldValue> number = FieldValue::ofNumber(node.text());
  FieldValue value = number ? *number : FieldValue::of(node.parsed());
  if (!value.text.empty()) value.text = texts_.emplace_front(value.text);
  return value;
}

void FieldReader::read(ValueNode json, std::vector<FieldValue>& into) {
  values_ = &into;
  stops_ = {};
  texts_.clear();
  // A value that is no object has no field's name, so it is printed as `value`.
  const bool namesWhole = !path_.empty() && path_[0].kind == Step::Member &&
                          path_[0].name == "value" && !json.isObject();
  readJson(json, namesWhole ? 1 : 0);
}

void FieldReader::readJson(ValueNode& json, std::size_t step) {
  if (step == path_.size()) {
    wasFound_ = true;
    return values_->push_back(valueOf(json));
  }
  if (json.shape() == ValueNode::Shape::Scalar && json.text() == "null") {
    // Null stands for an object that is not there just now, so it says nothing about names.
    if (step > 0) return noteStop(stops_.missing, step - 1, "null");
    stops_.misfit = {step, "null"};
    return;
  }
  const Step kind = path_[step].kind;
  const bool isList = json.isList();
  // Lua writes any empty table as a list.
  const bool isObject = json.isObject() || (isList && json.size() == 0);
  const bool fits = kind == Step::Member ? isObject : isList || (isObject && kind != Step::Index);
  if (!fits) {
    if (!stops_.misfit) stops_.misfit = {step, nounFor(valueOf(json).type)};
    if (kind != Step::Member) return;
  }
  kind == Step::Member ? readMember(json, step) : readElements(json, step);
}

void FieldReader::readMember(ValueNode& holder, std::size_t step) {
  if (auto member = holder.member(path_[step].name)) return readJson(*member, step + 1);
  noteMissing(holder, step);
  noteStop(stops_.missing, step, "absent");
}

void FieldReader::readElements(ValueNode& list, std::size_t step) {
  const PathStep& selector = path_[step];
  if (selector.kind == Step::Index) {
    std::optional<ValueNode> element = list.element(selector.index);
    return element ? readJson(*element, step + 1) : noteNoElement(step);
  }
  bool hasIds = false;
  for (ValueNode::Children elements = list.children(); elements.next();) {
    ValueNode each = elements.value();
    if (selector.kind == Step::Each) {
      readJson(each, step + 1);
    } else if (const std::optional<ValueNode> id = each.member("id")) {
      hasIds = true;
      if (hasId(valueOf(*id), step)) return readJson(each, step + 1);
    }
  }
  if (selector.kind == Step::Id && list.size() > 0 && !hasIds && !stops_.misfit)
    stops_.misfit = {step, list.isList() ? "a list with no ids" : "an object"};
  if (selector.kind != Step::Each || list.size() == 0) noteNoElement(step);
}

void FieldReader::noteStop(std::optional<Stop>& kind, std::size_t step, std::string_view found) {
  if (!path_[step].isOptional && (!kind || step < kind->step)) kind = {step, found};
}

void FieldReader::noteNoElement(std::size_t step) {
  path_[step].kind == Step::Each ? noteStop(stops_.vacant, step, "empty")
                                 : noteStop(stops_.missing, step, "absent");
}

void FieldReader::noteMissing(ValueNode& holder, std::size_t step) {
  constexpr std::size_t mostNames = 500;
  if (wasFound_ || step < missingStep_ || path_[step].isOptional) return;
  if (step != missingStep_) namesThere_.clear();
  missingStep_ = step;
  if (!holder.isObject()) return;
  for (ValueNode::Children member = holder.children(); member.next();) {
    if (namesThere_.size() < mostNames && !namesThere_.contains(member.key()))
      namesThere_.emplace(member.key());
  }
}

std::optional<Error> FieldReader::unknownMember() const {
  if (wasFound_ || !missingStep_) return std::nullopt;
  const std::vector<std::string_view> names(namesThere_.begin(), namesThere_.end());
  return noSuchField(path_[*missingStep_], names);
}

std::optional<Error> FieldReader::misfit() const {
  if (!stops_.misfit) return std::nullopt;
  const auto [index, found] = *stops_.misfit;
  return expression_.errorAt(path_[index].offset,
                             fmt::format("{} is {}, so there is no {}; mend the path",
                                         index > 0 ? path_[index - 1].spelling : "the state", found,
                                         path_[index].spelling));
}

std::optional<Error> FieldReader::gap(LastStep lastStep) const {
  for (const std::optional<Stop>& stop :
       {stops_.missing, values_->empty() ? stops_.vacant : std::nullopt}) {
    if (!stop) continue;
    const PathStep& step = path_[stop->step];
    if (lastStep == LastStep::MayBeAbsent && &step == &path_.back() && step.kind != Step::Each)
      continue;
    return expression_.errorAt(
        step.offset,
        fmt::format("{0} is {1}, so this holds only by accident; if that may be, write {0}?",
                    step.spelling, stop->found));
  }
  return std::nullopt;
}

}  // namespace replay
