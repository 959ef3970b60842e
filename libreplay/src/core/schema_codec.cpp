#include "core/schema_codec.h"

#include "core/limits.h"
#include "core/type_table.h"

namespace replay {
namespace {

void encodeField(const FieldType& field, format::Schema::Field::Builder out) {
  out.setName(toText(field.name));
  out.setKind(static_cast<format::Schema::Kind>(field.type.kind));
  out.setListDepth(field.type.listDepth);
  out.setIndex(field.type.index);
  out.setDiscriminant(field.discriminant);
  out.setOffset(field.offset);
  out.setDefaultBits(field.defaultBits);
  if (!field.defaultMessage.empty()) out.setDefaultMessage(toData(field.defaultMessage));
}

FieldType decodeField(format::Schema::Field::Reader in) {
  const auto kind = std::min<unsigned>(static_cast<unsigned>(in.getKind()), UINT8_MAX);
  return {.name = toString(in.getName()),
          .type = {static_cast<TypeKind>(kind), in.getListDepth(), in.getIndex()},
          .offset = in.getOffset(),
          .discriminant = in.getDiscriminant(),
          .defaultBits = in.getDefaultBits(),
          .defaultMessage = toBuffer(toBytes(in.getDefaultMessage()))};
}

void checkSize(format::Schema::Reader in) {
  if (in.totalSize().wordCount * sizeof(capnp::word) > limits::schemaBytes) {
    throw Error(ErrorCode::Limit, "the schema is past the limit of 4 MiB; use a smaller one");
  }
}

}  // namespace

void encodeSchema(const Schema& schema, format::Schema::Builder out) {
  if (schema == Schema::packed()) return out.setEncoding(format::Schema::Encoding::PACKED);
  out.setEncoding(static_cast<format::Schema::Encoding>(schema.encoding()));
  const TypeTable* types = TypeTable::of(schema);
  if (types == nullptr) return;
  auto structs = out.initStructs(types->structs().size());
  for (unsigned i = 0; i < structs.size(); ++i) {
    const StructType& type = types->structs()[i];
    structs[i].setName(toText(type.name));
    structs[i].setDataWords(type.dataWords);
    structs[i].setPointers(type.pointers);
    structs[i].setDiscriminantOffset(type.discriminantOffset);
    auto fields = structs[i].initFields(type.fields.size());
    for (unsigned j = 0; j < fields.size(); ++j) encodeField(type.fields[j], fields[j]);
  }
  auto enums = out.initEnums(types->enums().size());
  for (unsigned i = 0; i < enums.size(); ++i) {
    const auto& names = types->enums()[i].names;
    auto list = enums.init(i, names.size());
    for (unsigned j = 0; j < list.size(); ++j) list.set(j, toText(names[j]));
  }
  checkSize(out);
}

Schema decodeSchema(format::Schema::Reader in) {
  if (in.getEncoding() == format::Schema::Encoding::RAW) return {};
  if (in.getEncoding() == format::Schema::Encoding::JSON) return Schema::json();
  if (in.getEncoding() == format::Schema::Encoding::PACKED) return Schema::packed();
  if (in.getEncoding() != format::Schema::Encoding::CAPNP) {
    throw Error(ErrorCode::Unsupported, "the schema has an unknown encoding; upgrade replay");
  }
  checkSize(in);
  std::vector<StructType> structs;
  for (const auto type : in.getStructs()) {
    structs.push_back({toString(type.getName()), type.getDataWords(), type.getPointers(),
                       type.getDiscriminantOffset()});
    for (const auto field : type.getFields()) structs.back().fields.push_back(decodeField(field));
  }
  std::vector<EnumType> enums;
  for (const auto names : in.getEnums()) {
    EnumType& type = enums.emplace_back();
    for (const auto name : names) type.names.push_back(toString(name));
  }
  return TypeTable::makeSchema(std::move(structs), std::move(enums));
}

}  // namespace replay
