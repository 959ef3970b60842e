#include "replay/capnp.h"

#include <capnp/any.h>

#include <algorithm>
#include <bit>
#include <deque>

#include "core/type_table.h"
#include "core/wire.h"
#include "replay/error.h"

namespace replay {
namespace {

using Which = capnp::schema::Type;
using Value = capnp::schema::Value;

Buffer flatten(capnp::AnyPointer::Reader root) {
  const std::size_t words = root.targetSize().wordCount + 1;
  Buffer bytes(words * sizeof(capnp::word));
  capnp::FlatMessageBuilder flat(kj::arrayPtr(reinterpret_cast<capnp::word*>(bytes.data()), words));
  flat.getRoot<capnp::AnyPointer>().set(root);
  return bytes;
}

std::uint64_t defaultBitsOf(Value::Reader value) {
  switch (value.which()) {
    case Value::BOOL:
      return value.getBool() ? 1 : 0;
    case Value::INT8:
      return static_cast<std::uint8_t>(value.getInt8());
    case Value::INT16:
      return static_cast<std::uint16_t>(value.getInt16());
    case Value::INT32:
      return static_cast<std::uint32_t>(value.getInt32());
    case Value::INT64:
      return static_cast<std::uint64_t>(value.getInt64());
    case Value::UINT8:
      return value.getUint8();
    case Value::UINT16:
      return value.getUint16();
    case Value::UINT32:
      return value.getUint32();
    case Value::UINT64:
      return value.getUint64();
    case Value::FLOAT32:
      return std::bit_cast<std::uint32_t>(value.getFloat32());
    case Value::FLOAT64:
      return std::bit_cast<std::uint64_t>(value.getFloat64());
    case Value::ENUM:
      return value.getEnum();
    default:
      return 0;
  }
}

Buffer defaultMessageOf(capnp::schema::Field::Slot::Reader slot) {
  // Every pointer member of schema::Value shares its one pointer.
  const auto pointers = capnp::AnyStruct::Reader(slot.getDefaultValue()).getPointerSection();
  if (!slot.getHadExplicitDefault() || pointers.size() == 0 || pointers[0].isNull()) return {};
  return flatten(pointers[0]);
}

TypeKind kindOf(capnp::Type type) {
  switch (type.which()) {
    case Which::TEXT:
      return TypeKind::Text;
    case Which::DATA:
      return TypeKind::Data;
    case Which::ENUM:
      return TypeKind::Enum;
    case Which::STRUCT:
      return TypeKind::Struct;
    case Which::INTERFACE:
    case Which::ANY_POINTER:
      return TypeKind::AnyPointer;
    default:
      // Void to Float64 have the same numbers on both sides.
      return static_cast<TypeKind>(type.which());
  }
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
      result.defaultBits = defaultBitsOf(proto.getSlot().getDefaultValue());
      result.defaultMessage = defaultMessageOf(proto.getSlot());
    }
    return result;
  }

  ValueType reduceType(capnp::Type type) {
    ValueType result;
    for (; type.isList(); type = type.asList().getElementType()) ++result.listDepth;
    result.kind = kindOf(type);
    if (type.isStruct()) result.index = indexIn(structsSeen_, type.asStruct());
    if (type.isEnum()) result.index = indexIn(enumsSeen_, type.asEnum());
    return result;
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
