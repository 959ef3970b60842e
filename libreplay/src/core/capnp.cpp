#include "replay/capnp.h"

#include <capnp/any.h>

#include <algorithm>
#include <deque>

#include "core/type_table.h"
#include "core/wire.h"
#include "replay/error.h"

namespace replay {
namespace {

Buffer flatten(capnp::AnyPointer::Reader root) {
  const std::size_t words = root.targetSize().wordCount + 1;
  Buffer bytes(words * sizeof(capnp::word));
  capnp::FlatMessageBuilder flat(kj::arrayPtr(reinterpret_cast<capnp::word*>(bytes.data()), words));
  flat.getRoot<capnp::AnyPointer>().set(root);
  return bytes;
}

std::uint64_t defaultBitsOf(capnp::schema::Field::Slot::Reader slot, ValueType type) {
  if (type.isPointer() || type.bits() == 0) return 0;
  // Every number in schema::Value lies at the first aligned place after its 16-bit discriminant.
  const auto data = capnp::AnyStruct::Reader(slot.getDefaultValue()).getDataSection();
  const wire::Struct value{data.begin(), static_cast<std::uint16_t>(data.size() / wire::wordBytes)};
  return value.value(std::max(16 / type.bits(), 1U), type.bits());
}

Buffer defaultMessageOf(capnp::schema::Field::Slot::Reader slot) {
  // Every pointer member of schema::Value shares its one pointer.
  const auto pointers = capnp::AnyStruct::Reader(slot.getDefaultValue()).getPointerSection();
  if (!slot.getHadExplicitDefault() || pointers.size() == 0 || pointers[0].isNull()) return {};
  return flatten(pointers[0]);
}

/// Numbers the types in the order in which it meets them.
class SchemaReducer {
 public:
  Schema reduce(capnp::StructSchema root) {
    indexIn(structsSeen_, root);
    std::vector<StructType> structs;
    while (structs.size() < structsSeen_.size()) {
      structs.push_back(reduceStruct(structsSeen_[structs.size()]));
    }
    std::vector<EnumType> enums;
    for (const capnp::EnumSchema& schema : enumsSeen_) {
      EnumType& type = enums.emplace_back();
      for (auto name : schema.getEnumerants()) type.names.emplace_back(name.getProto().getName());
    }
    return TypeTable::makeSchema(std::move(structs), std::move(enums));
  }

 private:
  template <typename Node>
  static std::uint16_t indexIn(std::deque<Node>& seen, Node node) {
    const std::size_t index = std::find(seen.begin(), seen.end(), node) - seen.begin();
    if (index > UINT16_MAX) throw Error(ErrorCode::Limit, "the schema has over 65536 types");
    if (index == seen.size()) seen.push_back(node);
    return static_cast<std::uint16_t>(index);
  }

  StructType reduceStruct(capnp::StructSchema schema) {
    const auto node = schema.getProto().getStruct();
    StructType type{.name = schema.getShortDisplayName().cStr(),
                    .dataWords = node.getDataWordCount(),
                    .pointers = node.getPointerCount(),
                    .discriminantOffset = node.getDiscriminantOffset()};
    for (auto field : schema.getFields()) type.fields.push_back(reduceField(field));
    return type;
  }

  FieldType reduceField(capnp::StructSchema::Field field) {
    const auto proto = field.getProto();
    FieldType result{.name = proto.getName().cStr(),
                     .type = reduceType(field.getType()),
                     .discriminant = proto.getDiscriminantValue()};
    if (proto.isGroup()) {
      result.type.kind = TypeKind::Group;
    } else {
      result.offset = proto.getSlot().getOffset();
      result.defaultBits = defaultBitsOf(proto.getSlot(), result.type);
      result.defaultMessage = defaultMessageOf(proto.getSlot());
    }
    return result;
  }

  ValueType reduceType(capnp::Type type) {
    std::uint8_t depth = 0;
    for (; type.isList(); type = type.asList().getElementType()) ++depth;
    if (type.isStruct()) return {TypeKind::Struct, depth, indexIn(structsSeen_, type.asStruct())};
    if (type.isEnum()) return {TypeKind::Enum, depth, indexIn(enumsSeen_, type.asEnum())};
    if (type.isText()) return {TypeKind::Text, depth};
    if (type.isData()) return {TypeKind::Data, depth};
    if (type.isInterface() || type.isAnyPointer()) return {TypeKind::AnyPointer, depth};
    // Void to Float64 have the same numbers on both sides.
    return {static_cast<TypeKind>(type.which()), depth};
  }

  std::deque<capnp::StructSchema> structsSeen_;
  std::deque<capnp::EnumSchema> enumsSeen_;
};

}  // namespace

Schema schemaOf(capnp::StructSchema root) { return SchemaReducer().reduce(root); }

Buffer encode(capnp::MessageBuilder& message) {
  const auto segments = message.getSegmentsForOutput();
  if (segments.size() != 1) return flatten(message.getRoot<capnp::AnyPointer>().asReader());
  const auto bytes = segments[0].asBytes();
  return {bytes.begin(), bytes.end()};
}

Buffer encodeCanonical(capnp::MessageBuilder& message) {
  const Buffer plain = encode(message);
  wire::Reader reader(plain);
  wire::Builder out;
  out.reset(plain.size());
  out.copyAny(0, reader, reader.root(), 0, wire::Sizes::Least);
  return toBuffer(out.bytes());
}

}  // namespace replay
