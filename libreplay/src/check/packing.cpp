#include "check/packing.h"

#include "core/type_table.h"

namespace replay {

auto partsOf(Is<FieldType> auto& it) {
  return std::tie(it.name, it.type, it.offset, it.discriminant, it.defaultBits, it.defaultMessage);
}
auto partsOf(Is<StructType> auto& it) {
  return std::tie(it.name, it.dataWords, it.pointers, it.discriminantOffset, it.fields);
}
auto partsOf(Is<EnumType> auto& it) { return std::tie(it.names); }

void packing::put(Buffer& out, const Schema& schema) {
  put(out, schema.encoding());
  if (const TypeTable* types = TypeTable::of(schema)) {
    put(out, std::tie(types->structs(), types->enums()));
  }
}

void packing::take(Bytes& in, Schema& schema) {
  Schema::Encoding encoding{};
  take(in, encoding);
  schema = encoding == Schema::Encoding::Json ? Schema::json() : Schema();
  if (encoding != Schema::Encoding::Struct) return;
  std::pair<std::vector<StructType>, std::vector<EnumType>> types;
  take(in, types);
  schema = TypeTable::makeSchema(std::move(types.first), std::move(types.second));
}

}  // namespace replay
