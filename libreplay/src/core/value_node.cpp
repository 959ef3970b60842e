#include "core/value_node.h"

#include "core/message_equality.h"
#include "core/parse_number.h"
#include "core/text.h"
#include "core/value_json.h"

namespace replay {
namespace {

using packed::Kind;

/// The low 64 bits of a whole number.
std::optional<std::uint64_t> bitsOfInteger(std::string_view text) {
  if (const auto number = parseDecimal<std::int64_t>(text)) return *number;
  return parseDecimal<std::uint64_t>(text);
}

bool isActiveIn(wire::Struct value, const StructType& type, const FieldType& field) {
  return !field.inUnion() || value.value(type.discriminantOffset, 16) == field.discriminant;
}

/// Rules out most packed structs that lack an id, by a look at the bytes of theirs.
class PackedIdFilter {
 public:
  explicit PackedIdFilter(std::string_view id) : id_(id), bits_(bitsOfInteger(id)) {}

  bool mayMatch(packed::Cursor cursor, const packed::Type& outer) {
    const packed::Type& type = outer.kind == Kind::Struct ? outer : cursor.enter(outer);
    if (type.kind != Kind::Struct) return true;
    if (&type != type_) field_ = (type_ = &type)->find("id");
    if (field_ == nullptr) return false;
    if (field_->offset == packed::Type::varies) return true;
    cursor.take(field_->offset);
    if (field_->type.isInteger()) return cursor.integer(field_->type) == bits_;
    // A text that is not UTF-8 is printed as an object.
    return field_->type.kind != Kind::Text || asText(cursor.counted()) == id_ ||
           id_.starts_with('{');
  }

 private:
  std::string_view id_;
  std::optional<std::uint64_t> bits_;
  const packed::Type* type_ = nullptr;
  const packed::Field* field_ = nullptr;
};

}  // namespace

ValueNode StateWalker::open(TypedValue state) {
  documentsInUse_ = 0;
  bytes_ = state.bytes.size();
  types_ = TypeTable::of(state.schema);
  if (types_ != nullptr) {
    wire::Reader& reader = message_.emplace(state.bytes);
    return {*this,
            MessagePart{.type = {TypeKind::Struct}, .fields = reader.readStruct(reader.root())}};
  }
  if (!packed::isPacked(state.bytes)) return {*this, &keepParsed(asText(state.bytes))};
  packedBudget_ = limits::expansionOf(bytes_);
  return {*this, ValueNode::PackedPlace{packed_.open(state.bytes), &packed::any()}};
}

ValueNode StateWalker::openLike(const StateWalker& other, TypedValue state) {
  // Equal types then have one address.
  packed_ = other.packed_;
  return open(state);
}

const Json& StateWalker::keepParsed(std::string_view text) {
  if (documentsInUse_ == documents_.size()) documents_.emplace_back();
  return documents_[documentsInUse_++].parse(text);
}

void ValueNode::read() {
  if (auto* part = std::get_if<MessagePart>(&place_)) return readMessage(*part);
  if (auto* place = std::get_if<PackedPlace>(&place_)) return readPacked(*place);
  size_ = json()->size();
  shape_ = json()->is(Json::Type::Array)    ? Shape::List
           : json()->is(Json::Type::Object) ? Shape::Object
                                            : Shape::Scalar;
}

void ValueNode::readPrinted() {
  const std::string_view printed = text();
  if (!printed.starts_with('{') && !printed.starts_with('[')) return void(shape_ = Shape::Scalar);
  place_ = &walker_->keepParsed(printed);
  read();
}

void ValueNode::readMessage(MessagePart& part) {
  wire::Reader& reader = *walker_->message_;
  if (part.isBehindPointer()) {
    const bool isList = isListOrData(part.type);
    const bool hasDefault = part.field != nullptr && !part.field->defaultMessage.empty();
    if (part.depth > limits::nesting || (wire::isNull(part.pointer) && (hasDefault || !isList)))
      return readPrinted();
    if (isList) {
      list_ = reader.readList(part.pointer);
      size_ = list_.count;
      if (size_ > 0 && list_.size != wire::elementSizeOf(elementOf(part.type)))
        return readPrinted();
      return void(shape_ = Shape::List);
    }
    if (part.type.kind == TypeKind::Text && !isUtf8(reader.readText(part.pointer)))
      return readPrinted();
    if (part.type.kind == TypeKind::Struct) part.fields = reader.readStruct(part.pointer);
  }
  if (!part.fields) return void(shape_ = Shape::Scalar);
  const StructType& type = walker_->types_->structs()[part.type.index];
  const std::size_t choices = walker_->types_->unionOf(type).size();
  if (choices > 0 && part.fields->value(type.discriminantOffset, 16) >= choices)
    return readPrinted();
  size_ = type.fields.size() - (choices > 0 ? choices - 1 : 0);
  shape_ = Shape::Object;
}

void ValueNode::readPacked(PackedPlace& place) {
  const packed::Type& type = *(place.type = &place.cursor.enter(*place.type));
  packed::Cursor content = place.cursor;
  if (type.kind <= Kind::Float64 || (type.kind == Kind::Text && isUtf8(asText(content.counted()))))
    return void(shape_ = Shape::Scalar);
  if (type.kind < Kind::List) return readPrinted();
  if (place.depth == packed::mostLevels) packed::tooDeep();
  size_ = type.kind == Kind::Struct ? type.fields.size() : content.length(type);
  // Elements that have no bytes let a few bytes stand for many.
  if (size_ > walker_->packedBudget_) wire::tooLarge();
  walker_->packedBudget_ -= size_;
  shape_ = type.kind == Kind::List || type.kind == Kind::Array ? Shape::List : Shape::Object;
}

ValueNode ValueNode::messageField(const FieldType& field) const {
  const auto& holder = std::get<MessagePart>(place_);
  MessagePart part{.type = field.type, .field = &field, .depth = holder.depth};
  if (field.type.is(TypeKind::Group)) {
    part.fields = holder.fields;
  } else if (field.type.isPointer()) {
    part.pointer = holder.fields->pointer(field.offset);
    ++part.depth;
  } else {
    part.bits = holder.fields->value(field.offset, field.type.bits()) ^ field.defaultBits;
  }
  return {*walker_, part};
}

ValueNode ValueNode::messageElement(std::size_t index) const {
  const auto& holder = std::get<MessagePart>(place_);
  MessagePart part{.type = elementOf(holder.type), .depth = holder.depth};
  if (list_.size == wire::ElementSize::Struct) {
    part.fields = list_.structAt(index);
  } else if (list_.size == wire::ElementSize::Pointer) {
    part.pointer = list_.pointerAt(index);
    ++part.depth;
  } else {
    part.bits = wire::loadBits(list_.first.start, index, part.type.bits());
  }
  return {*walker_, part};
}

ValueNode::Children ValueNode::children() {
  shape();
  return Children(*this);
}

ValueNode::Children::Children(const ValueNode& parent) : parent_(parent) {
  auto* place = std::get_if<PackedPlace>(&parent_.place_);
  if (place != nullptr && parent.size_ > 0 && place->type->kind != Kind::Struct)
    place->cursor.length(*place->type);
}

bool ValueNode::Children::next() {
  if (count_ == parent_.size_) return false;
  const bool isFirst = count_++ == 0;
  if (auto* place = std::get_if<PackedPlace>(&parent_.place_)) {
    const packed::Type& type = *place->type;
    if (!isFirst) place->cursor.skip(*packedType_);
    packedType_ = type.element ? type.element.get() : &type.fields[count_ - 1].type;
    if (!type.element) key_ = type.fields[count_ - 1].name;
    if (!type.key) return true;
    isOwnKey_ = true;
    ownKey_ = packed::keyAt(place->cursor, *type.key);
  } else if (const auto* part = std::get_if<MessagePart>(&parent_.place_)) {
    if (parent_.shape_ == Shape::List) return true;
    const StructType& type = parent_.walker_->types_->structs()[part->type.index];
    if (!isFirst) ++field_;
    while (!isActiveIn(*part->fields, type, type.fields[field_])) ++field_;
    key_ = type.fields[field_].name;
  } else {
    json_ = isFirst ? &*parent_.json()->begin() : &*++Json::Iterator(json_);
    key_ = json_->key();
  }
  return true;
}

ValueNode ValueNode::Children::value() const {
  if (json_ != nullptr) return {*parent_.walker_, json_};
  if (const auto* place = std::get_if<PackedPlace>(&parent_.place_))
    return {*parent_.walker_, PackedPlace{place->cursor, packedType_, place->depth + 1}};
  if (parent_.shape_ == Shape::List) return parent_.messageElement(count_ - 1);
  const ValueType type = std::get<MessagePart>(parent_.place_).type;
  return parent_.messageField(parent_.walker_->types_->structs()[type.index].fields[field_]);
}

std::optional<ValueNode> ValueNode::member(std::string_view name) {
  if (!isObject()) return std::nullopt;
  for (Children members = children(); members.next();) {
    if (members.key() == name) return members.value();
  }
  return std::nullopt;
}

std::optional<ValueNode> ValueNode::element(std::size_t index) {
  if (!isList() || index >= size_) return std::nullopt;
  if (std::holds_alternative<MessagePart>(place_)) return messageElement(index);
  Children elements = children();
  auto* place = std::get_if<PackedPlace>(&elements.parent_.place_);
  if (place != nullptr && place->type->element->size != packed::Type::varies)
    place->cursor.take(std::exchange(index, 0) * place->type->element->size);
  for (std::size_t passed = 0; passed <= index; ++passed) elements.next();
  return elements.value();
}

bool ValueNode::hasId(std::string_view id) {
  const std::optional<ValueNode> own = member("id");
  return own && own->unquoted() == id;
}

// The place where the id was in the last tick would be quicker still, but an earlier element may
// have gained the same id since.
std::optional<ValueNode> ValueNode::elementWithId(std::string_view id) {
  if (shape() == Shape::Scalar) return std::nullopt;
  if (isList() && std::holds_alternative<PackedPlace>(place_)) return packedElementWithId(id);
  const auto* part = isList() ? std::get_if<MessagePart>(&place_) : nullptr;
  const FieldType* field = part != nullptr && list_.size == wire::ElementSize::Struct && size_ > 0
                               ? walker_->types_->structs()[part->type.index].find("id")
                               : nullptr;
  if (field != nullptr && !field->type.isList() && field->type.kind >= TypeKind::Int8 &&
      field->type.kind <= TypeKind::UInt64) {
    const unsigned bits = field->type.bits();
    const std::uint64_t stored =
        (bitsOfInteger(id).value_or(0) ^ field->defaultBits) & ~std::uint64_t{0} >> (64 - bits);
    for (std::size_t index = 0; index < size_; ++index) {
      if (list_.structAt(index).value(field->offset, bits) != stored) continue;
      if (ValueNode element = messageElement(index); element.hasId(id)) return element;
    }
    return std::nullopt;
  }
  for (Children elements = children(); elements.next();) {
    if (ValueNode element = elements.value(); element.hasId(id)) return element;
  }
  return std::nullopt;
}

std::optional<ValueNode> ValueNode::packedElementWithId(std::string_view id) {
  auto [cursor, list, depth, start] = std::get<PackedPlace>(place_);
  const packed::Type& type = *list->element;
  PackedIdFilter filter(id);
  for (std::size_t left = cursor.length(*list); left > 0; --left, cursor.skip(type)) {
    if (!filter.mayMatch(cursor, type)) continue;
    if (ValueNode element(*walker_, PackedPlace{cursor, &type, depth + 1}); element.hasId(id))
      return element;
  }
  return std::nullopt;
}

void ValueNode::write(JsonWriter& out) const {
  if (const auto* part = std::get_if<MessagePart>(&place_))
    return writePart(out, *walker_->types_, *walker_->message_, walker_->bytes_, *part);
  if (json() != nullptr) return writeJson(out, *json());
  PackedPlace place = std::get<PackedPlace>(place_);
  packed::print(out, place.cursor, *place.type);
}

std::string_view ValueNode::text() const {
  if (json() != nullptr) return json()->raw();
  walker_->text_.clear();
  write(walker_->text_);
  return walker_->text_.text();
}

std::string_view ValueNode::unquoted() const {
  walker_->text_.clear();
  write(walker_->text_);
  const std::string_view printed = walker_->text_.text();
  if (!printed.starts_with('"')) return printed;
  return printed.find('\\') == std::string_view::npos ? printed.substr(1, printed.size() - 2)
                                                      : parsed().asString();
}

const Json& ValueNode::parsed() const {
  if (json() != nullptr) return *json();
  if (!walker_->scratch_) walker_->scratch_.emplace();
  return walker_->scratch_->parse(text());
}

Bytes ValueNode::packedBytes() const {
  const auto* place = std::get_if<PackedPlace>(&place_);
  if (place == nullptr) return {};
  packed::Cursor end = place->cursor;
  end.skip(*place->type);
  return {place->start, end.position()};
}

bool ValueNode::isStoredLike(const ValueNode& other) const {
  if (place_.index() != other.place_.index()) return false;
  if (const auto* a = std::get_if<MessagePart>(&place_)) {
    const auto& b = std::get<MessagePart>(other.place_);
    if (a->type != b.type || a->isBehindPointer() != b.isBehindPointer()) return false;
    wire::Equality equality(*walker_->message_, walker_->bytes_, *other.walker_->message_,
                            other.walker_->bytes_);
    if (a->isBehindPointer()) return equality.isSame(a->pointer, b.pointer, a->depth);
    return a->fields ? equality.isSame(*a->fields, *b.fields, a->depth) : a->bits == b.bits;
  }
  if (const auto* a = std::get_if<PackedPlace>(&place_)) {
    PackedPlace b = std::get<PackedPlace>(other.place_);
    if (a->type != b.type || walker_->packed_.types() != other.walker_->packed_.types())
      return false;
    packed::Cursor end = a->cursor;
    end.skip(*a->type);
    const Bytes bytes(a->cursor.position(), end.position());
    return bytes.size() <= b.cursor.left() && asText(bytes) == asText(b.cursor.take(bytes.size()));
  }
  return text() == other.text();
}

}  // namespace replay
